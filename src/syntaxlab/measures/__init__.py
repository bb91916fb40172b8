"""Measures: each reads a trained run, or a source alone, and returns a table."""
