"""What Felix keeps on this machine outside the database: its directories and keys."""
