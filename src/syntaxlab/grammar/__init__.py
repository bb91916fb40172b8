"""Weighted context-free grammars: reading, parsing and sampling. No torch."""
