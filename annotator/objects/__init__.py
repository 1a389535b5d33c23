"""What Python users get: documents, sentences and tokens as views over the token table."""
