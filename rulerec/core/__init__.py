"""Errors, array types, caching and parallel work that every layer shares."""
