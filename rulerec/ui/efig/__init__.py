"""The parts of the EFIG page."""
