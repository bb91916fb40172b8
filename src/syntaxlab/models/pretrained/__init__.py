"""Causal language models of Hugging Face's `transformers`, which are measured and never trained.

Here a token is one of the model's own subword tokens, and a word is what spaces separate.
"""
