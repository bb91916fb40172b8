"""The papers' claims, and the rules that decide them."""
