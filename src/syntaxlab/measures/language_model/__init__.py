"""Measures of a language model against the exact distribution, and minimal pairs."""
