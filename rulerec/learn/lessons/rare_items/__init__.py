"""The rare-item problem."""
