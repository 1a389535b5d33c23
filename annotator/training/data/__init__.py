"""From corpora and teachers to the examples that a network learns from."""
