"""Recommend with association rules, and show exactly why."""

import lazy_loader

# The public names are listed in __init__.pyi and load on first use, so `rulerec --help` skips numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
