"""The stages prepare, encode and decode, which know nothing of Ray."""
