"""Showing a document: its pages as pictures, and where a stretch of its stored text lies on them."""
