"""What Felix has been taught, and the one retriever that finds what bears on a task."""
