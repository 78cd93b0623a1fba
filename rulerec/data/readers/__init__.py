"""The parts of `read_ratings`: from bytes to cells, and from cells to ratings."""
