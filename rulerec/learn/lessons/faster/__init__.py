"""Faster than Apriori."""
