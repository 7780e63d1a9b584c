"""A document, open at a cited passage: its pages if it has any to show, else its text."""
