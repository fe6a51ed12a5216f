"""Aider, through its CLI. It runs inside the sandbox, and reaches its model through a gateway."""
