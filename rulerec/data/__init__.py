"""Ratings, profiles, readers and samples."""
