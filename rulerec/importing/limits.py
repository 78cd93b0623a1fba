"""How much the reader takes. Each limit is checked before the memory is spent."""

from dataclasses import dataclass

from rulerec.core.errors import DataError


@dataclass
class Limit:
    """The most that is read of something, and what to do about more."""

    most: int
    unit: str
    way_out: str

    def check(self, amount: float, subject: str) -> None:
        """Refuse an amount past the limit."""
        if amount > self.most:
            raise DataError(f"{subject} is past the limit of {self.most:,} {self.unit}. {self.way_out}")


_SAMPLE = "Keep a sample of the users, or fewer columns."
_AS_ROWS = "Save it with a row for each user and item."

FILE_BYTES = Limit(1_000_000_000, "bytes", _SAMPLE)
UNPACKED_BYTES = Limit(1_000_000_000, "bytes when unpacked", _SAMPLE)
ROWS = Limit(50_000_000, "rows", _SAMPLE)
COLUMNS = Limit(100_000, "columns", _AS_ROWS)
CELLS = Limit(200_000_000, "cells", _AS_ROWS)
SHEET_CELLS = Limit(20_000_000, "cells in a sheet", "Clear stray cells far from the table, or save as CSV.")
LINE_BYTES = Limit(4_000_000, "bytes in a line", "Check that this is a table with line ends.")
BASKET_ITEMS = Limit(20_000, "items in a basket", "Check that each basket has a line of its own.")
