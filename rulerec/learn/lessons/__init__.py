"""A folder for each lesson: its words and example in lesson.toml, its facts, and its exercise. Its page draws it."""
