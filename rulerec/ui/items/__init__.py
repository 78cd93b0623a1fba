"""The parts of the Items page."""
