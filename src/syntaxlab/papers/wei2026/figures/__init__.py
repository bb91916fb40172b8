"""Figures that set our results beside those of Wei 2026."""
