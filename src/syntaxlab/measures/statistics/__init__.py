"""Measures of a source alone, such as its token correlations. They need no trained model."""
