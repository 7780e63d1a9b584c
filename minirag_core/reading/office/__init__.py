"""Word and PowerPoint files, which share a container and their drawings."""
