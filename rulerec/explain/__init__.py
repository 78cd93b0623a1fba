"""Evidence, its views and its wording. Models hand their rows to this layer."""
