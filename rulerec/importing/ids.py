"""Ids that may not be what they seem: rounded by a spreadsheet, a word for a blank, or another spelling."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.errors import DataError
from rulerec.data.catalog import align_items
from rulerec.data.ids import Axis
from rulerec.importing.body import Body
from rulerec.importing.cells import NO_VALUE, Column, are_few, matches
from rulerec.importing.entries import Entries
from rulerec.importing.questions import listed

_ROUNDED = r"^[1-9]([.,][0-9]{1,6}E\+1[1-4]|([.,][0-9]+)?[eE]\+(1[5-9]|[23][0-9]))$"
_LONG, _CUT_TO_15_DIGITS = r"^[1-9][0-9]{15,}(\.0)?$", r"^[0-9]{15}0+(\.0)?$"


def check_for_rounding(body: Body, entries: Entries) -> None:
    """A spreadsheet writes a long number as 4.00638E+12, or with 15 digits and then zeros. Ids then merge."""
    for role, column in list(entries.columns.items()):
        counts = column.counts()
        is_rounded = matches(column.texts, _ROUNDED) & (counts > 0)
        is_long = matches(column.texts, _LONG) & (counts > 0)
        are_all_cut = is_long.sum() > 1 and matches(column.texts.filter(is_long), _CUT_TO_15_DIGITS).all()
        if are_all_cut and not body.is_plain:
            is_rounded |= is_long
        if not is_rounded.any():
            continue
        count, example = counts[is_rounded].sum(), column.texts.filter(is_rounded)[0]
        found = f"A spreadsheet has rounded {count:,} {role} ids, such as {example}"
        if are_few(count, len(entries.lines)):
            entries.note(f"{found}. Those stay as written.")
        elif role == "order":
            entries.note(f"{found}, so the orders are not used.")
            del entries.columns[role]
        else:
            raise DataError(f"{found}. Export {body.file} again with that column as text.")


def may_be_blanks(column: Column) -> dict[str, int]:
    """Ids that may mean "missing", with their counts.

    NULL may anywhere. NA may be someone's initials, unless it stands alone among many numbers and no blanks.
    """
    words = column.texts.filter(column.used & ~np.asarray(pc.ascii_is_decimal(column.texts)))
    are_rare = len(words) <= 2 and len(column.texts) >= 12
    if are_rare and "" not in words.to_pylist():
        return column.occurrences(word for word in words.to_pylist() if word.lower() in NO_VALUE)
    return column.occurrences(["NULL"])


def in_one_case(entries: Entries, items: Axis, are_codes: bool) -> Axis:
    """Items that differ only in letter case become one if their titles agree, or if they are names themselves.

    Codes such as 85123a and 85123A can be two things. `are_codes`: their column is called SKU or the like.
    """
    ids = pd.Series(items.ids).astype(str)
    alike = ids[ids.str.lower().duplicated(keep=False)]
    if alike.empty:
        return items
    texts = pa.array(ids, pa.string())
    are_names = matches(texts, r"\pL \pL" if are_codes else r"\pL \pL|^\PN+$").mean() > 0.5
    titles = align_items(entries.items, items.ids[alike.index])["title"].set_axis(alike.index)
    table = pd.DataFrame(
        {"key": alike.str.lower(), "title": "" if are_names else titles.str.lower().str.split().str.join(" ")}
    )
    table["rows"] = np.bincount(items.codes + 1, minlength=len(ids) + 1)[1:][alike.index]
    table = table[are_names | (titles != alike)].sort_values("rows", ascending=False, kind="stable")

    # The most frequent spelling stands.
    standing = table.index.to_series().groupby([table["key"], table["title"]]).transform("first")
    others = standing[standing != standing.index].sort_index()
    if others.empty:
        return items
    entries.note(f"Items that differ only in letter case are one: {listed(ids[others.index], 4)}.")
    positions = np.append(np.arange(len(ids), dtype=np.int32), np.int32(-1))
    positions[others.index] = others
    return Axis(positions[items.codes], items.ids).compact()


def note_letter_case(entries: Entries, noun: str, axis: Axis) -> None:
    """Name the ids that differ only in letter case and are not merged."""
    ids = pd.Series(axis.ids).astype(str)
    keys = ids.str.lower()
    alike = keys[keys.duplicated(keep=False)].sort_values(kind="stable")
    if len(alike):
        entries.note(f"{noun} that differ only in letter case stay apart: {listed(ids[alike.index], 4)}.")
