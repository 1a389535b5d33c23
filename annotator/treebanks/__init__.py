"""Gold sentences and the files that hold them."""
