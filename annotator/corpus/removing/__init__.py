"""Taking documents out of a corpus, and keeping them out."""
