"""Step 1: from a path, an upload or a frame to tables."""
