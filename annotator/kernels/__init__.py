"""Compiled from the Cython sources in the repository's kernels/ folder."""
