"""One process owns an embedded library. The command line and MCP reach it through that owner."""
