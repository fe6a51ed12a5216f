"""`felix mcp`: the board as tools for other agents."""
