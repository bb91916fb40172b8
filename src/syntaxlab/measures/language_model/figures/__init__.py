"""Figures of a language model's losses and minimal pairs."""
