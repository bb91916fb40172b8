"""Weighted context-free grammars: reading, parsing and sampling. Nothing here imports torch.

A member is a string of the grammar's language. The weight of a string is the sum, over its parses,
of the product of their rules' weights.
"""
