"""Shapes with many entries to a line: baskets and matrices."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Ints
from rulerec.core.errors import DataError
from rulerec.data.readers import limits, names, values
from rulerec.data.readers.cells import NO_LABEL, Column, flags, numbers
from rulerec.data.readers.clues import holds_flags
from rulerec.data.readers.entries import Entries, split_lists, spread
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table
from rulerec.data.summary import ImportSummary

_PADS = ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "None", "NULL", "null", "-", "?")


class _Filled(NamedTuple):
    """The lines of data with their labels, and each cell beside the labels that is not blank."""

    lines: Ints
    labels: Column
    rows: Ints
    places: Ints
    cells: Column

    def keep(self, which: Flags) -> "_Filled":
        return self._replace(rows=self.rows[which], places=self.places[which], cells=self.cells.take(which))


def read_baskets(table: Table, layout: Layout, options: Options, summary: ImportSummary) -> Entries:
    filled = _filled_cells(table, layout, options, summary)
    filled = _without_brackets(filled)
    # R and pandas can pad short baskets with a word. It fills a row to the end, as no item does.
    last = filled.places == filled.places.max(initial=0)
    pads = {word: filled.cells.among([word]) for word in _PADS}
    doubts = {
        word: int(pad.sum()) for word, pad in pads.items() if pad[last].sum() > max(1, len(filled.lines) / 3)
    }
    values.settle_missing(table, doubts, options)
    if options.missing:
        filled = filled.keep(~filled.cells.among(options.missing))
    sizes = np.bincount(filled.rows, minlength=1)
    if len(filled.rows):
        limits.BASKET_ITEMS.check(sizes.max(), f"Line {filled.lines[sizes.argmax()]:,} of {table.name}")
    columns = {"user": filled.labels.take(filled.rows), "item": filled.cells.compact()}
    entries = Entries(filled.lines[filled.rows], columns, summary)
    entries.drop("no user", entries.columns["user"].among([""]))
    if sizes.max() == 1 or options.split:
        split_lists(table, entries, options, expected=False)
    _account_for_lines(filled.lines, entries, "no items")
    return entries


def read_matrix(table: Table, layout: Layout, options: Options, summary: ImportSummary) -> Entries:
    filled = _filled_cells(table, layout, options, summary)
    heads = _column_labels(table, layout, filled, summary)
    _ask_about_text_columns(table, layout, filled, options)

    parsed, counts = values.parse_values(table, filled.cells, filled.lines[filled.rows], options)
    seen = values.tally(parsed, counts)
    valued = ~np.isnan(parsed)[filled.cells.codes]
    size = int(
        np.prod([np.count_nonzero(np.bincount(axis[valued])) for axis in (filled.rows, filled.places)])
    )
    full = seen.sum() == size
    # Where no cell is blank, 0 is all that is left to say "not bought". Beside blanks, it is a dislike.
    one_hot = full and set(seen.index) <= {0, 1} and options.values is None and options.missing != ()
    # Orders hold quantities, not stars. So does a pivot table with "Sum of ..." in its corner or just above.
    above = [row.cell(layout.first) for row in table.head(most=30) if row.line < layout.start][-2:]
    summed = any(re.match("(Sum|Count) of (?!Rating|Stars|Score)", cell, re.IGNORECASE) for cell in above)
    owner = layout.header.cell(layout.ids) if layout.header and layout.ids is not None else ""
    role = "count" if summed or names.has_role(owner, "order") else "either" if names.buys(owner) else None
    are_counts = one_hot or values.are_counts(table, seen, filled.cells.compact(), role, options)
    if are_counts:
        parsed = values.with_thousands(np.where(parsed == 0, np.nan, parsed), filled.cells)
    else:
        doubts = values.doubtful_ratings(seen, needs_a_mark=full and not options.missing)
        if (
            set(seen.index) == {0, 1}
            and (seen[0] > seen[1] or seen.sum() > 0.9 * size)
            and not options.values
        ):
            doubts = {"0": int(seen[0])}  # this may be one-hot with a few holes
        values.settle_missing(table, doubts, options)
    if blanks := int(counts[np.isnan(parsed)].sum()):
        summary.notes.append(f"{blanks:,} cells that mean 'none' or 'not rated' count as blank.")
    filled = filled.keep(~np.isnan(parsed)[filled.cells.codes])

    labels = filled.labels
    if layout.ids is not None and not are_counts:
        labels = _kept_apart([labels.text(row) for row in range(len(filled.lines))], summary)
    down, across = labels.take(filled.rows), heads.take(filled.places)
    user, item = (down, across) if layout.shape == "wide" else (across, down)
    entries = Entries(filled.lines[filled.rows], {"user": user, "item": item}, summary)
    if are_counts:
        values.count_as_likes(entries, parsed[filled.cells.codes], options)
        if one_hot:
            summary.like_rule = "A 1 is a like, and a 0 says nothing."
    else:
        entries.numbers["rating"] = parsed[filled.cells.codes]
    for part in ("user", "item"):
        entries.drop(f"no {part}", entries.columns[part].among(NO_LABEL))
    _account_for_lines(filled.lines, entries, "nothing rated")
    return entries


def _filled_cells(table: Table, layout: Layout, options: Options, summary: ImportSummary) -> _Filled:
    summary.unit = "entry"
    lines, widths, cells = table.grid(layout.start)
    where = np.flatnonzero(~cells.among([""])).astype(np.int32)
    starts = (np.cumsum(widths) - widths).astype(np.int32)
    sizes = np.diff(np.searchsorted(where, starts), append=len(where))
    is_data = sizes > 0
    summary.skip("empty", lines[~is_data])
    is_total = names.is_total if layout.shape == "baskets" else names.is_margin
    for last in np.flatnonzero(is_data)[:0:-1]:
        label = cells.text(where[-sizes[last]])
        rest = numbers(cells.take(where[len(where) - sizes[last] + 1 :]).compact().texts)
        if not is_total(label) or cells.among([label]).sum() > 1 or np.isinf(rest).any():
            break
        summary.skip("totals", lines[[last]])
        is_data[last], where = False, where[: -sizes[last]]

    rows, _ = spread(sizes[is_data])
    labels = Column.counting(np.arange(is_data.sum(), dtype=np.int32))
    filled = _Filled(lines[is_data], labels, rows, where - starts[is_data][rows], cells.take(where))
    heads = layout.header.cells if layout.header and layout.shape != "baskets" else []
    ignored = list(layout.without(options.ignore).unused)
    margins = itertools.takewhile(lambda at: names.is_margin(layout.names[at]), range(len(heads))[:1:-1])
    for at in margins:
        # Beside other items, 0s and 1s under "All" are a detergent.
        if at not in ignored and (names.is_total(heads[at]) or not holds_flags(layout.body, at)):
            ignored.append(at)
    if ignored:
        summary.notes.append(f"Left out: {', '.join(map(layout.label, ignored))}.")
    if (first := layout.ids) is not None:
        summary.notes.append(f"Each line is named in {layout.label(first)}.")
        texts = pa.concat_arrays([cells.texts, pa.array([""])])
        codes = np.full(len(filled.lines), len(cells.texts), np.int32)
        codes[rows[filled.places == first]] = filled.cells.codes[filled.places == first]
        filled = filled._replace(labels=Column(codes, texts).compact())
        ignored.append(first)
    else:
        summary.notes.append("The lines have no ids, so they are numbered from 1.")
    return filled.keep(~np.isin(filled.places, ignored)) if ignored else filled


def _without_brackets(filled: _Filled) -> _Filled:
    """Lines such as ['tea', 'jam'] and {tea,jam}, as Python and R print baskets."""
    codes, texts = filled.cells
    if not len(codes) or filled.cells.text(0)[0] not in "[{":
        return filled
    firsts = np.diff(filled.rows, prepend=-1) > 0
    opens, closes = (flags(pc.match_substring_regex(texts, end))[codes] for end in (r"^[\[{]", r"[\]}]$"))
    if firsts.all() or not (opens[firsts].all() and closes[np.roll(firsts, -1)].all()):
        return filled
    cells = Column(codes, pc.replace_substring_regex(texts, r"""^[\[{]*['"]?|['"]?[\]}]*$""", ""))
    return filled._replace(cells=cells).keep(~cells.among([""]))


def _column_labels(table: Table, layout: Layout, filled: _Filled, summary: ImportSummary) -> Column:
    if layout.header is None:
        summary.notes.append("The columns have no names, so they are numbered from 1.")
        first = filled.places.min(initial=layout.width)
        return Column.counting(np.maximum(np.arange(filled.places.max(initial=0) + 1) - first, 0))
    named = np.array([bool(name) for name in layout.header.cells] + [False])
    if (stray := ~named[np.minimum(filled.places, len(named) - 1)]).any():
        at = int(stray.argmax())
        raise DataError(
            f"Line {filled.lines[filled.rows[at]]:,} of {table.name} has {quoted(filled.cells.text(at))} in "
            f"column {filled.places[at] + 1}, which has no name. Name it, or leave it out with ignore."
        )
    return _kept_apart(layout.header.cells, summary)


def _kept_apart(labels: list[str], summary: ImportSummary) -> Column:
    """Two columns called Chris are two people: the second becomes "Chris (2)"."""
    taken, seen, result, renamed = set(labels), Counter[str](), [], []
    for label in labels:
        seen[label] += 1
        name = label
        if label and seen[label] > 1:
            while (name := f"{label} ({seen[label]})") in taken:
                seen[label] += 1
            renamed.append(name)
        result.append(name)
    if renamed:
        listed = ", ".join(map(quoted, renamed[:5])) + ", ..." * (len(renamed) > 5)
        summary.notes.append(f"Names that repeat are kept apart: {listed}.")
    return Column.of(pa.array(result, pa.string()))


def _ask_about_text_columns(table: Table, layout: Layout, filled: _Filled, options: Options) -> None:
    """Titles, countries or years beside the ratings."""
    codes, texts = filled.cells.compact()
    found = numbers(texts)
    odd = np.isinf(found)[codes] & ~filled.cells.among(options.missing or ())
    if traits := [at for at, name in enumerate(layout.names) if names.key(name) in names.TRAITS]:
        odd |= np.isin(filled.places, traits) & (found > 10)[codes]
    if not odd.any():
        return
    mostly = np.bincount(filled.places, odd) > np.bincount(filled.places) / 2
    columns = [int(at) for at in np.flatnonzero(mostly) if at < layout.width]
    if 0 < len(columns) <= 20:
        ignore = [*options.ignore, *map(layout.reference, columns)]
        raise table.ask(
            f"{table.name} has no ratings in {', '.join(map(layout.label, columns))}. Leave that out?",
            "ignore",
            {"Leave it out": {"shape": layout.shape, "ignore": ignore}},
        )


def _account_for_lines(lines: Ints, entries: Entries, reason: str) -> None:
    used = np.isin(lines, np.concatenate([entries.lines, *entries.summary.dropped.values()]))
    entries.summary.skip(reason, lines[~used])
