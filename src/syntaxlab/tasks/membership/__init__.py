"""The task `membership`: a model decides whether a string belongs to a language."""
