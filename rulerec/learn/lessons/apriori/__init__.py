"""Apriori, step by step."""
