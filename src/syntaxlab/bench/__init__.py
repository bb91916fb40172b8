"""Benchmarks: each fast path beside its plain reference."""
