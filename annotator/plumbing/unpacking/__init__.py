"""Compressed files and archives, as streams that say when they are damaged."""
