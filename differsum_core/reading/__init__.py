"""Reads the files that people have: documents, and tables of them."""
