"""The app shell, visitor state and shared widgets."""
