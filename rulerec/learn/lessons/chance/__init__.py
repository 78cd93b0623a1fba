"""Whether a rule is real, or chance."""
