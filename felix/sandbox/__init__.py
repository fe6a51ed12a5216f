"""The one way to run a command that a repository or a model controls."""
