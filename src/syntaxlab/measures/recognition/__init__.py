"""Measures of how accurately a model tells a language's members from other strings."""
