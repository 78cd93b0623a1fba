"""Whether a recommender can be trusted."""
