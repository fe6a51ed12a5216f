"""The owner of the database: scheduling, recovery and the command table."""
