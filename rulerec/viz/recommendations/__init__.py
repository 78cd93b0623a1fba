"""Pictures of people's lists."""
