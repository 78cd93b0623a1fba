"""A source that is open: it proposes readings and applies them, and parses nothing twice."""

from __future__ import annotations

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core import wording
from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.messages import Message, Setting
from rulerec.data.ids import Axis
from rulerec.data.rows import Rows
from rulerec.data.times import day_text
from rulerec.importing import ids, names
from rulerec.importing.body import Body
from rulerec.importing.cells import NO_ID
from rulerec.importing.entries import Entries
from rulerec.importing.files.parts import Parts, item_table, pick_parts
from rulerec.importing.files.sources import Source
from rulerec.importing.grids import attributes, baskets, matrix
from rulerec.importing.grids.shapes import find_body
from rulerec.importing.items import add_table, set_apart_fees
from rulerec.importing.long import applying, proposing
from rulerec.importing.options import SHAPES, Reading
from rulerec.importing.proposal import Proposal
from rulerec.importing.questions import CHOICES_SHOWN, AmbiguousFileError, Choice

if TYPE_CHECKING:
    from rulerec.data.ratings import Ratings

Build = Callable[..., "Ratings"]

_STEPS = {
    "long": (proposing.propose, applying.apply),
    "baskets": (baskets.propose, baskets.apply),
    "wide": (matrix.propose, matrix.apply),
    "transposed": (matrix.propose, matrix.apply),
    "attributes": (attributes.propose, attributes.apply),
}
_NAMED = Reading(shape="long", header=True)
_MOST_QUESTIONS = 20
_CELLS_TRIED = 100_000  # to say what an answer gives


class Opened:
    """The data, and the tables that were given with it. `build` is `Ratings.from_rows`."""

    def __init__(self, build: Build, data: Any, items: Any = None, orders: Any = None) -> None:
        self._build = build
        self._data = Source(data)
        self._items, self._orders = (None if table is None else Source(table) for table in (items, orders))
        self._parts: dict[str, Parts] = {}
        self._bodies: dict[tuple, Body] = {}
        self._most_lines: int | None = None

    def propose(self, **given: Any) -> Proposal:
        """The whole reading under these options. Each question that comes up gets its likeliest answer."""
        assumed: dict[str, Any] = {}
        questions: list[AmbiguousFileError] = []
        while True:
            reading, body = Reading(**given | assumed), None
            try:
                body = self._body(reading)
                reading.shape, reading.header = body.shape, body.header is not None
                reading.uses = body.given_roles(reading)
                _STEPS[body.shape][0](body, reading)
                return Proposal(given, assumed, questions, reading, body)
            except AmbiguousFileError as asked:
                asked.__traceback__ = asked.__cause__ = asked.__context__ = None  # they hold on to the file
                answer = asked.choices[0].options
                if (given | assumed | answer) == (given | assumed) or len(questions) == _MOST_QUESTIONS:
                    questions = questions or [asked]
                    return Proposal(given, assumed, questions, reading, body, DataError(asked.question))
                questions.append(asked)
                assumed |= answer
            except RulerecError as error:
                if body is None and not questions:
                    raise
                return Proposal(given, assumed, questions, reading, body, error.with_traceback(None))

    def apply(self, proposal: Proposal) -> Ratings:
        """Follow a proposal's reading."""
        return self._prepared(proposal)()

    def _prepared(self, proposal: Proposal) -> Callable[[], Ratings]:
        """All but the last step, which needs nothing of the source."""
        body, reading = proposal.body, proposal.reading
        if proposal.error is not None:
            raise copy.copy(proposal.error)
        assert body is not None
        parts = self._pick(reading)
        entries = _STEPS[body.shape][1](body, reading)
        summary = entries.summary
        summary.notes[:0] = [f"Read {body.file} as {body.form}, with {SHAPES[body.shape]}."]
        summary.notes += reading.notes + parts.notes
        for reason, lines in body.skipped:
            summary.skip(reason, lines)
        ids.check_for_rounding(body, entries)
        items = self._with_titles(body, reading, entries, parts)
        sources = filter(None, [self._data, self._items, self._orders])
        summary.paths = tuple(dict.fromkeys(path for source in sources for path in source.paths))
        return _last_step(self._build, body, reading, entries, items)

    def read(self, **given: Any) -> Ratings:
        """Apply the proposal if it is sure, which closes the source. Else raise its first question."""
        name = self._data.name
        try:
            proposal = self.propose(**given)
            if not proposal.questions:
                finish = self._prepared(proposal)
                # The file takes more memory than its data.
                del proposal, self._data, self._parts, self._bodies
                return finish()
        except MemoryError as error:
            raise DataError(f"{name} does not fit in the free memory. Keep a sample of the users.") from error
        asked = proposal.questions[0]
        choices = asked.choices
        if len(proposal.questions) > 1 and proposal.error is None:
            choices.insert(
                0, Choice("The likeliest answer to this and all further questions", proposal.assumed)
            )
        if not len(asked.preview):
            asked.preview = self._pick(proposal.reading).data.preview
        # To say what each answer gives, the same source is read up to a line.
        trial = copy.copy(self)
        trial._parts, trial._bodies = {}, {}
        trial._most_lines = _CELLS_TRIED // max(len(proposal.body.names) if proposal.body else 0, 5) + 30
        asked.choices = [trial._tried(given, choice) for choice in choices[:CHOICES_SHOWN]]
        asked.choices += choices[CHOICES_SHOWN:]
        raise asked

    # ---- Opening

    def _pick(self, reading: Reading) -> Parts:
        """The tables to read."""
        key = f"{reading.member} {reading.sheet} {reading.encoding} {reading.items_encoding} {reading.separator}"
        if key not in self._parts:
            parts = pick_parts(self._data, reading, with_items=self._items is None)
            if self._orders:
                parts.orders = pick_parts(self._orders, Reading(encoding=reading.encoding)).data
            if self._items:
                parts.items = item_table(self._items, reading)
            if self._most_lines and parts.data.head(self._most_lines + 1, most=1):
                parts.data = parts.data.first(self._most_lines)
            self._parts[key] = parts
        return self._parts[key]

    def _body(self, reading: Reading) -> Body:
        parts = self._pick(reading)
        is_long = parts.orders is not None or (parts.data.is_plain and reading.shape is None)
        body = find_body(parts.data, replace(reading, shape="long") if is_long else reading)
        key = id(parts), body.shape, body.start, bool(body.header), parts.orders and reading.order
        if key not in self._bodies:
            if parts.orders is not None:
                body.join(find_body(parts.orders, _NAMED), "order", reading.order)
            if parts.users is not None and body.shape == "long":
                try:
                    body.join(find_body(parts.users, _NAMED), "user")
                except DataError as error:  # it only lies beside the data
                    parts.notes.append(f"Not used for customers: {error}")
            self._bodies[key] = body
        return self._bodies[key]

    # ---- Applying

    def _with_titles(self, body: Body, reading: Reading, entries: Entries, parts: Parts) -> Axis:
        items = entries.columns["item"].axis(body.table.keeps_types)
        if body.table.titles:
            entries.items = pd.DataFrame(body.table.titles.items(), columns=["item_id", "title"])
        try:
            if len(items.ids) and parts.items is not None:
                add_table(entries, items, parts.items, body.is_plain)
        except RulerecError as error:
            if self._items:
                raise
            entries.note(Message("Not used for titles: ", error.message))  # it only lies beside the data
        if body.shape in ("long", "baskets") and not body.is_plain:
            items = ids.in_one_case(entries, items, names.is_item_id(body.name(reading.column("item"))))
        if "rating" not in entries.numbers and body.shape != "attributes":
            items = set_apart_fees(entries, items, bool(reading.products_only))
        return items

    def _tried(self, given: dict[str, Any], choice: Choice) -> Choice:
        if choice.gives:
            return choice
        try:
            proposal = self.propose(**given | choice.options)
            outline = _outline(self.apply(proposal))
        except RulerecError as error:
            return choice._replace(gives=f"It cannot be read so. {error}")
        is_cut = self._pick(proposal.reading).data.head(self._most_lines or 0, most=1)
        part = f"In the first {self._most_lines:,} lines: " if is_cut else ""
        caveat = " (further questions may change this)" if proposal.questions else ""
        return choice._replace(gives=part + outline + caveat)


def read_frame(build: Build, frame: Any, items: Any = None, *, orders: Any = None, **options: Any) -> Ratings:
    """Read a DataFrame as a file would be read, or a users × items array in which 0 is no entry."""
    is_array = isinstance(frame, np.ndarray) and frame.ndim == 2 and frame.dtype.kind in "biuf"
    if is_array or sparse.issparse(frame):
        cells = sparse.coo_array(frame)
        frame = pd.DataFrame({"user_id": cells.row, "item_id": cells.col, "rating": cells.data})
        frame = frame[frame["rating"] != 0]
    if not isinstance(frame, pd.DataFrame):
        raise DataError(f"Pass a DataFrame, such as one of user_id and item_id, not {type(frame).__name__}.")
    return Opened(build, frame, items, orders).read(**options)


def _last_step(
    build: Build, body: Body, reading: Reading, entries: Entries, items: Axis
) -> Callable[[], Ratings]:
    summary, keeps_types, is_rated = entries.summary, body.table.keeps_types, "rating" in entries.numbers
    threshold = _threshold(entries, reading.like_threshold, body.is_plain)
    if summary.unit == "entry" and not (is_rated or "quantity" in entries.numbers or summary.like_rule):
        summary.like_rule = "Every item listed is a like."
    users = entries.columns["user"].axis(keeps_types)
    ids.note_letter_case(entries, "Users", users)
    ids.note_letter_case(entries, "Items", items)
    orders = entries.columns["order"].axis(keeps_types) if "order" in entries.columns else None
    groups = {name: column.blanked(NO_ID).axis() for name, column in entries.groups.items()}
    return partial(
        build,
        Rows(users, items, orders, entries.numbers, columns=groups),
        entries.items,
        like_threshold=threshold if is_rated else None,
        min_quantity=None if is_rated else threshold,
        who="users" if entries.who == "baskets" and is_rated else entries.who,  # baskets rate nothing
        currency=entries.currency or reading.currency,
        summary=summary,
        lines=entries.lines,
    )


def _threshold(entries: Entries, given: float | None, is_plain: bool) -> float | None:
    """The least rating, or else the least total count, that is a like."""
    if "rating" not in entries.numbers:
        if "quantity" not in entries.numbers and given is not None and not given <= 1:
            raise SettingError(Setting("like_threshold"), " needs ratings or counts, and this data has none.")
        return given if "quantity" in entries.numbers else None
    values = entries.numbers["rating"]
    low, top = np.nanmin(values, initial=np.inf), np.nanmax(values, initial=-np.inf)
    if given is None and (low, top) == (-1, 1) and not np.nan_to_num(values % 1).any():
        return 1  # thumbs: by their own mean, someone who only turns things down would like them all
    if given is not None and low <= top < given and not is_plain:
        raise SettingError(Setting("like_threshold", given), f" is above the highest rating, {top:g}.")
    return given


def _outline(ratings: Ratings) -> str:
    """As in "8 baskets, 4 items: tea, jam, rice, …; 15 in all"."""
    words, likes = ratings.words, ratings.likes.nnz
    top = [title[:30] for title in ratings.titles[np.argsort(-ratings.like_counts, kind="stable")[:4]]]
    parts = [f"{words.count_users(ratings.n_users)}, {words.count_items(ratings.n_items)}: {', '.join(top)}"]
    parts[0] += ", …" if ratings.n_items > len(top) else ""
    if ratings.kind == "likes":
        parts.append(f"{likes:,} in all")
    else:
        low, high = ratings.scale
        parts.append(f"{ratings.n_ratings:,} ratings from {low:g} to {high:g}, of which {likes:,} liked")
    if ratings.time_span:
        parts.append(" to ".join(dict.fromkeys(map(day_text, ratings.time_span))))
    if (spend := ratings.rows.spend) is not None:
        parts.append(f"net sales {wording.money_text(spend.sum(), ratings.currency)}")
    return "; ".join(parts)
