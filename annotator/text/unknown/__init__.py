"""Words that the dictionary lacks, or has only by chance: new words, names, foreign words, abbreviations."""
