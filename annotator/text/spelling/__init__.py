"""Finds the spelling that was meant, before the dictionary and the network see the text."""
