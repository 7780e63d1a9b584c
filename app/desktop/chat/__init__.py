"""The middle pane: questions, sources and answers."""
