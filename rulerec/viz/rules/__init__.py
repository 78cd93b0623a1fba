"""Pictures of the Rules page."""
