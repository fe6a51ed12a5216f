"""Tickets on a CI runner: from an issue or a review to a pull request, with no board."""
