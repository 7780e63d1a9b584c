"""The window. It shows what the engine does and holds none of its logic."""
