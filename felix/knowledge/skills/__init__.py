"""Skills in the open SKILL.md format, for ops runs and tickets alike."""
