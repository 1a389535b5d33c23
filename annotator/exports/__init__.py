"""Writers of a corpus in the formats of other tools."""
