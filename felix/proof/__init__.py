"""Detecting a project's commands, running its checks and judging the results."""
