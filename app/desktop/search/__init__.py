"""The search pane: every passage that holds some words."""
