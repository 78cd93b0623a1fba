"""The parts of the Business rules page."""
