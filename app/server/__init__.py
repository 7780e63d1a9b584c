"""The HTTP and MCP faces of the engine."""
