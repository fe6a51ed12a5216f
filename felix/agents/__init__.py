"""The Runtime protocol, and one module per runtime."""
