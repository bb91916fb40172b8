"""Figures of a recogniser's accuracy."""
