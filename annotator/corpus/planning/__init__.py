"""Comparing a run's inputs with the plan, and bringing the plan up to date."""
