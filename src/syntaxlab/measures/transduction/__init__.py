"""Measures of models that map strings to strings, with their tables and figures."""
