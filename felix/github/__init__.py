"""GitHub's API: tokens, pull requests, their comments and their checks."""
