"""The annotation job: shard workers and encoders on Ray."""
