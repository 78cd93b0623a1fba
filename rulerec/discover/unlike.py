"""Moved to `alike`."""

from rulerec.discover.alike import between_categories as between_categories
from rulerec.discover.alike import between_products as between_products
