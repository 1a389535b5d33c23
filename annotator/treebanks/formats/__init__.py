"""The file formats of treebanks. `registry` lists them, and the rest read and write them."""
