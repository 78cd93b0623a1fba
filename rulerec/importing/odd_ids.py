"""Ids that may not be what they seem: rounded by a spreadsheet, a word for a blank, or another spelling."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulerec.core.errors import DataError
from rulerec.data.ids import Axis
from rulerec.importing.cells import NO_VALUE, Column, matches
from rulerec.importing.entries import Entries
from rulerec.importing.questions import listed
from rulerec.importing.reading import Reading

_ROUNDED = r"^[1-9]([.,][0-9]{1,6}E\+1[1-4]|([.,][0-9]+)?[eE]\+(1[5-9]|[23][0-9]))$"
_LONG, _CUT_TO_15_DIGITS = r"^[1-9][0-9]{15,}(\.0)?$", r"^[0-9]{15}0+(\.0)?$"


def check_for_rounding(reading: Reading, entries: Entries) -> None:
    """A spreadsheet writes a long number as 4.00638E+12, or with 15 digits and then zeros. Ids then merge."""
    for role in [role for role in ("user", "item", "order") if role in entries.columns]:
        column = entries.columns[role]
        counts = column.counts()
        is_rounded = matches(column.texts, _ROUNDED) & (counts > 0)
        is_long = matches(column.texts, _LONG) & (counts > 0)
        are_all_cut = is_long.sum() > 1 and matches(column.texts.filter(is_long), _CUT_TO_15_DIGITS).all()
        if are_all_cut and not reading.table.is_plain:
            is_rounded |= is_long
        if not is_rounded.any():
            continue
        count, example = counts[is_rounded].sum(), column.texts.filter(is_rounded)[0]
        found = f"A spreadsheet has rounded {count:,} {role} ids, such as {example}"
        if count <= len(entries.lines) / 20:
            reading.note(f"{found}. Those stay as written.")
        elif role == "order":
            reading.note(f"{found}, so the orders are not used.")
            del entries.columns[role]
        else:
            raise DataError(f"{found}. Export {reading.file} again with that column as text.")


def may_be_blanks(column: Column) -> dict[str, int]:
    """Ids that may mean "missing", with their counts.

    NULL may anywhere. NA may be someone's initials, unless it stands alone among many numbers and no blanks.
    """
    words = column.texts.filter(column.used & ~np.asarray(pc.ascii_is_decimal(column.texts)))
    are_rare = len(words) <= 2 and len(column.texts) >= 12
    if are_rare and "" not in words.to_pylist():
        return column.occurrences(word for word in words.to_pylist() if word.lower() in NO_VALUE)
    return column.occurrences(["NULL"])


def note_letter_case(reading: Reading, noun: str, axis: Axis) -> None:
    """Codes such as 85123a and 85123A can be two things, so they are named but not merged."""
    ids = pd.Series(axis.ids).astype(str)
    keys = ids.str.lower()
    alike = keys[keys.duplicated(keep=False)].sort_values(kind="stable")
    if len(alike):
        reading.note(f"{noun} that differ only in letter case stay apart: {listed(ids[alike.index], 4)}.")
