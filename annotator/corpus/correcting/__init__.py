"""Sentences that a user has corrected: taking them in, keeping them, and putting them in the tables."""
