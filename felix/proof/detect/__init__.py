"""Guess a repository's setup and checks from its files. The user can edit every guess."""
