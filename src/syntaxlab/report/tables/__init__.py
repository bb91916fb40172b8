"""Tidy tables, made from what the measures wrote."""
