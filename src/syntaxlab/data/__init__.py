"""Tasks: how a source becomes examples."""
