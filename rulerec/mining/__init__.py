"""Frequent itemsets, rules and their graphs."""
