"""Scores of annotation against gold."""
