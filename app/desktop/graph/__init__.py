"""The Graph pane: a map, tables and an inspector of the entities, and the commands that edit them."""
