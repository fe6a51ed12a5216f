"""The sample project and the scripted model."""
