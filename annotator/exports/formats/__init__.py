"""One module for each format, with what several of them share beside it."""
