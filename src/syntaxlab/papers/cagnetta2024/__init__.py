"""Cagnetta & Wyart 2024: its claims, and the tables and figures that only this paper needs."""
