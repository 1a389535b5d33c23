"""The one form of a sentence, and its conversions to and from text and the token table."""
