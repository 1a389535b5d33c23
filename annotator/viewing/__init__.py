"""Annotation for people to look at: sentences in a terminal, as pictures, and a report on a corpus."""
