"""`annotator treebank`: converting, merging, splitting and describing treebanks."""
