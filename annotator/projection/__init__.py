"""`annotator project`: a treebank from parallel text, by Alina Wróblewska's weighted projection."""
