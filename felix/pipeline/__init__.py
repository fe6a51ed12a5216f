"""The steps that take a ticket to a pull request."""
