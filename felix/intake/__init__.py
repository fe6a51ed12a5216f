"""Read tickets from other places: issues, and files as people save them."""
