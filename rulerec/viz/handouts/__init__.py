"""Pages to hand to someone else: the report on one user, and the summary."""
