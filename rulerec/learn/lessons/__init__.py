"""A folder for each lesson: `lesson.toml` with its prose and example, and its facts, pictures and exercise."""
