"""Queries in CQL over a corpus as it lies: parse, check, read in windows, match in DuckDB, report."""
