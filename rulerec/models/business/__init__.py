"""Business rules: what they say, their file, and what they do to a list."""
