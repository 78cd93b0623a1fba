"""The server, the shell around every page, and a visitor's state."""
