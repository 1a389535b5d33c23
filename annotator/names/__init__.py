"""The table of entities, with each name's base form."""
