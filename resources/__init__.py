"""The icons and the style sheet, read with importlib.resources."""
