"""Figures: each takes tables and returns a Matplotlib figure."""
