"""Training a model folder from a job file."""
