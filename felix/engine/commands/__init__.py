"""Each user action is one typed function here. Every door dispatches into the same table."""
