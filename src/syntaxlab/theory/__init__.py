"""Predictions for the Random Hierarchy Model: closed forms, and exact values for one grammar.

Equation numbers are those of Cagnetta & Wyart 2024.
"""
