"""Tickets, projects, runs and their rules. No I/O."""
