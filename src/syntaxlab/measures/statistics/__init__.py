"""A source's statistics, such as its token correlations, and the symbols that they reveal."""
