"""Wei 2026: its claims, and the tables and figures that only this paper needs."""
