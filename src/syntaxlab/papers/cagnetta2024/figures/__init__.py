"""Figures of Cagnetta & Wyart 2024."""
