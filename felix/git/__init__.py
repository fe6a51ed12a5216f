"""Clones, worktrees, snapshots, merges and pushes."""
