"""Published work, from its first push to its merge."""
