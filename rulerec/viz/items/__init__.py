"""Pictures of the Items page."""
