"""The marimo board."""
