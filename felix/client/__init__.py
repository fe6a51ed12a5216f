"""One interface to the command table, whichever process owns the database."""
