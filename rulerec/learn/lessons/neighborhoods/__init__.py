"""Why neighborhoods."""
