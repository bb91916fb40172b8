"""Measures that look inside a model: linear probes, attention maps and sensitivity."""
