"""Who is similar to whom."""
