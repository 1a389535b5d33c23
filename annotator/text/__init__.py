"""From characters to paragraphs, pieces and sentences; the dictionary; lemma rules."""
