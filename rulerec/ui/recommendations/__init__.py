"""The parts of the Recommendations page."""
