"""Readers that turn a user's files into a stream of documents."""
