"""One page for checking a corpus, gathered in bounded memory."""
