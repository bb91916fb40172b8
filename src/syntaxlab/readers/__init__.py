"""Readers of text files, spreadsheets and columns of tokens, as people really save them."""
