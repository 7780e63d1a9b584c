"""The settings dialog, the model downloads, and the card that offers a first model."""
