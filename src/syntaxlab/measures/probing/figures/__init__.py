"""Figures of a model's inner states."""
