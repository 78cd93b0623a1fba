"""Tells the shapes apart, and reads those with many entries to a line: baskets, matrices and attributes."""
