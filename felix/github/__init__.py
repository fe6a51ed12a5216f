"""GitHub's API: tokens, repositories and pull requests."""
