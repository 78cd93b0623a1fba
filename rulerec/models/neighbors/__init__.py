"""Similarity between users, the search for the nearest, and the models that consult them."""
