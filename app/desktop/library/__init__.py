"""The left pane: the documents and their state."""
