"""The task `root`: a model names the symbol at the root of a sentence's tree."""
