"""Benchmarks, which time each fast implementation against a plain one that does the same."""
