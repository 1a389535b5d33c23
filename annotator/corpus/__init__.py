"""The corpus folder: its columns, plan, shard records and commits."""
