"""Moved to `alike`."""

from rulerec.discover.alike import has_categories as has_categories
from rulerec.discover.alike import has_variants as has_variants
