"""Rate a shell command. Only what is known to change nothing is read-only; the rest has a tier, or asks."""
