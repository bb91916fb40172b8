"""Measures of the grid of a neural cellular automaton (NCA)."""
