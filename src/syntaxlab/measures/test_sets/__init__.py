"""Scoring runs on a study's named test sets: files, test suites and generated strings."""
