"""From confidence to weights."""
