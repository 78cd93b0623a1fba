"""From FIG to EFIG."""
