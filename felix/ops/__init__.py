"""Diagnose, fix and verify a problem of this machine, behind a gate."""
