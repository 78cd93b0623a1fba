"""Support, confidence and lift."""
