"""Pictures of sentences, and the corpus report."""
