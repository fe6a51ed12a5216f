"""The keyed loopback HTTP API."""
