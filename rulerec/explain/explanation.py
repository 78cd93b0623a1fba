"""A score taken apart. Each view regroups the same rows, so each adds up to the score."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.wording import number
from rulerec.data.ids import in_order
from rulerec.data.ratings import Ratings
from rulerec.explain import counts, evidence, sentences, wording
from rulerec.explain.answer import AboutItem
from rulerec.explain.counts import Circle
from rulerec.explain.evidence import Row
from rulerec.explain.reasons import Reason


@dataclass(frozen=True, eq=False)
class Source:
    """What a part of a score is owed to: a rated item, the item's base rates, or a term of another kind."""

    kind: str  # "item", or the kind of its rows
    item_id: Id | None
    name: str
    contribution: float
    find_row: Callable[[], Row] = field(repr=False)

    @cached_property
    def row(self) -> Row:
        """The counts to show for it: among the person's own neighbors, or among everyone."""
        return self.find_row()


class _Flow(NamedTuple):
    """The part of one row that is owed to one source."""

    kind: str
    item_id: Id | None
    row: Row
    contribution: float

    @property
    def source_key(self) -> tuple:
        """Equal for the flows that `source_name` gives one name."""
        if self.kind == "item":
            return self.kind, self.item_id, self.row.relation
        if self.kind == "popular":
            return self.kind, self.row.scope == "everyone"
        return wording.rule_key(self.row)

    def source_name(self, ratings: Ratings) -> str:
        if self.kind == "item":
            return wording.item_name(ratings, self.row, self.item_id)
        if self.kind == "popular":
            return wording.base_name(ratings, self.row)
        return wording.rule_name(ratings, self.row)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(AboutItem):
    """Why an item has its score for someone. `model.explain` gives one.

    Attributes
    ----------
    item_id, title
        The item.
    score : float
        What `evidence` and each view add up to.
    reason : str
        What carries the score, with one comparison.
    quote : Row or None
        The counts that the reason quotes. `people()` lists who they are.
    thin : bool
        Whether the reason rests on little.
    evidence : DataFrame
        A row for each term of the score, largest first. `rows` holds the same as named tuples.

    Examples
    --------
    >>> why = rr.Popular().fit(rr.load_sample("toy")).explain("User1", "Item8")
    >>> why.score, why.quote.count, why.quote.people
    (3.0, 3, 6)
    """

    score: float
    rows: list[Row]
    circle: Circle
    find_reason: Callable[[], Reason]
    counted: Callable[[Row], Ints]  # the users among whom a row's counts were taken
    witnesses: Callable[[Row], Ints]  # the neighbors who share a row that is no one neighbor's own

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """A row for each term of the score; `contribution` adds up to it."""
        return evidence.to_frame(self.rows)

    @cached_property
    def _reason(self) -> Reason:
        return self.find_reason()

    @property
    def reason(self) -> str:
        """What carries the score, with one comparison."""
        return self._reason.text

    @property
    def quote(self) -> Row | None:
        """The counts that the reason quotes, if any. They need not be those of a term."""
        return self._reason.quote

    @property
    def thin(self) -> bool:
        """Whether the reason rests on little."""
        return self._reason.thin

    def __str__(self) -> str:
        return f"{self.title} (score {number(self.score)}). {self.reason}"

    def __repr__(self) -> str:
        return f"<Explanation: {self}>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self))}</p>{self.by_item()[['source', 'contribution']].to_html(index=False)}"

    def sentence(self, row: int | Row) -> str:
        """Put the counts of a row in words.

        Parameters
        ----------
        row : int or Row
            A row of `evidence`, counted from 0; one of `rows`; the `quote`; or the row of a source.

        Returns
        -------
        str

        Examples
        --------
        >>> why = rr.Popular().fit(rr.load_sample("toy")).explain("User1", "Item8")
        >>> why.sentence(why.rows[0])
        '3 of the 6 users in the data liked it.'
        """
        return sentences.about(self.profile, self.item, self._term(row))

    def sources(self) -> list[Source]:
        """What the score is owed to, largest first: `by_item` without pandas, and with counts to show.

        Returns
        -------
        list of Source
            Each has kind, item_id, name, contribution and row.

        Examples
        --------
        >>> why = rr.Popular().fit(rr.load_sample("toy")).explain("User1", "Item8")
        >>> [(source.name, source.contribution) for source in why.sources()]
        [('How common it is among everyone', 3.0)]
        """
        return [source for source, _ in self._flows_by_source]

    @cached_property
    def _flows_by_source(self) -> list[tuple[Source, list[_Flow]]]:
        groups: dict[tuple, list[_Flow]] = defaultdict(list)
        for flow in self._flows():
            groups[flow.source_key].append(flow)
        found = []
        for flows in groups.values():
            first = flows[0]
            name = first.source_name(self.profile.ratings)
            total = sum(flow.contribution for flow in flows)
            source = Source(first.kind, first.item_id, name, total, partial(self._row_to_show, first))
            found.append((source, flows))
        return sorted(found, key=lambda pair: -pair[0].contribution)

    def _row_to_show(self, flow: _Flow) -> Row:
        ratings, row = self.profile.ratings, flow.row
        if flow.kind == "item" and (row.scope != "everyone" or len(row.antecedents) > 1):
            return counts.pair(ratings, ratings.item_index(flow.item_id), self.item)
        if flow.kind not in ("popular", "vote"):
            return row
        nearby = self.circle.shares(self.item) if row.scope != "everyone" else []
        if not nearby:
            return counts.overall(ratings, self.item)
        # Of several neighborhoods, show the one that the reason quotes.
        return next((share for share in nearby if share == self.quote), nearby[-1])

    def _flows(self) -> Iterator[_Flow]:
        """A rule's base rate is owed to no liked item. Its uplift is shared equally by the items on its left."""
        for row in self.rows:
            if row.kind not in ("rule", "weighted"):
                yield _Flow(row.kind, None, row, row.contribution)
                continue
            if row.base:
                yield _Flow("popular", None, row, row.base)
            share = (row.contribution - row.base) / len(row.antecedents)
            item_ids = in_order(row.antecedents) if len(row.antecedents) > 1 else row.antecedents
            for item_id in item_ids:
                yield _Flow("item", item_id, row, share)

    def flows(self) -> pd.DataFrame:
        """How much each source gives through each rule.

        Returns
        -------
        DataFrame
            kind, item_id, source, rule and contribution.

        Examples
        --------
        >>> why = rr.NRR(n_learn=3, n_predict=3).fit(rr.load_sample("toy")).explain("User1", "Item6")
        >>> round(float(why.flows()["contribution"].sum()), 4)
        0.6667
        """
        totals: dict[tuple, float] = defaultdict(float)
        for source, flows in self._flows_by_source:
            for flow in flows:
                rule = wording.rule_name(self.profile.ratings, flow.row)
                totals[source.kind, source.item_id, source.name, rule] += flow.contribution
        return _frame([(*key, total) for key, total in totals.items()], ["kind", "item_id", "source", "rule"])

    def by_item(self) -> pd.DataFrame:
        """The score split by liked item, with rows for what no item is owed.

        Returns
        -------
        DataFrame
            kind, item_id, source and contribution.

        Examples
        --------
        >>> why = rr.GlobalRules().fit(rr.load_sample("toy")).explain("User1", "Item8")
        >>> why.by_item()["source"][0]
        'How common it is among everyone'
        """
        records = [(each.kind, each.item_id, each.name, each.contribution) for each in self.sources()]
        return _frame(records, ["kind", "item_id", "source"])

    def by_rule(self) -> pd.DataFrame:
        """The score split by rule.

        Returns
        -------
        DataFrame
            kind, antecedents, rule, base and contribution, over the number of `terms` in which the rule won.
            count and antecedent_count are of its largest term, which is evidence row `row`.

        Examples
        --------
        >>> why = rr.NRR(n_learn=3, n_predict=3).fit(rr.load_sample("toy")).explain("User1", "Item6")
        >>> why.by_rule()[["count", "antecedent_count"]].values.tolist()
        [[2, 3]]
        """
        groups: dict[tuple, list[int]] = defaultdict(list)
        for place, row in enumerate(self.rows):
            groups[wording.rule_key(row)].append(place)
        records = []
        for places in groups.values():
            largest = self.rows[places[0]]
            names = largest.kind, largest.antecedents, wording.rule_name(self.profile.ratings, largest)
            base = sum(self.rows[place].base for place in places)
            total = sum(self.rows[place].contribution for place in places)
            records.append(
                (*names, len(places), places[0], largest.count, largest.antecedent_count, base, total)
            )
        columns = ["kind", "antecedents", "rule", "terms", "row", "count", "antecedent_count", "base"]
        return _frame(records, columns)

    def by_neighbor(self) -> pd.DataFrame:
        """The score split by person: whose rule set or vote a term is, or who witnesses its rule.

        Returns
        -------
        DataFrame
            user_id, scope, source, similarity and contribution. rule, count and antecedent_count are of the
            term that gives that person most, which is evidence row `row`.

        Examples
        --------
        >>> why = rr.UserKNN(3).fit(rr.load_sample("toy")).explain("User1", "Item6")
        >>> set(why.by_neighbor()["scope"])
        {'neighbor'}
        """
        ratings = self.profile.ratings
        totals: dict[tuple, float] = defaultdict(float)
        first: dict[tuple, tuple[int, Row]] = {}
        for place, part in self._parts_by_person():
            key = part.user_id, part.scope, wording.owner_name(ratings, part)
            totals[key] += part.contribution
            first.setdefault(key, (place, part))
        records = []
        for key, (place, part) in first.items():
            rule = wording.rule_name(ratings, part)
            records.append(
                (*key, rule, part.similarity, place, part.count, part.antecedent_count, totals[key])
            )
        columns = ["user_id", "scope", "source", "rule", "similarity", "row", "count", "antecedent_count"]
        return _frame(records, columns)

    def _parts_by_person(self) -> Iterator[tuple[int, Row]]:
        """The rows without witnesses, then a row for each witness with all their shares. Each with its place."""
        ratings = self.profile.ratings
        totals = np.zeros(ratings.n_users)
        largest = np.full(ratings.n_users, -np.inf)  # each witness's largest share of one row
        places = np.full(ratings.n_users, -1)  # that row
        for place, row in enumerate(self.rows):
            is_rule = row.antecedents and row.kind != "business"
            witnesses = self.witnesses(row) if is_rule else np.empty(0, np.int32)
            if not len(witnesses):
                yield place, row
                continue
            share = row.contribution / len(witnesses)
            totals[witnesses] += share
            gaining = witnesses[largest[witnesses] < share]
            largest[gaining] = share
            places[gaining] = place
        for user, similarity in zip(*self.circle.neighbors, strict=True):
            place = int(places[user])
            if place >= 0:
                part = self.rows[place]._replace(
                    contribution=float(totals[user]),
                    user_id=ratings.user_ids[user],
                    scope="neighbor",
                    similarity=float(similarity),
                )
                yield place, part

    def people(self, row: int | Row | None = None) -> pd.DataFrame:
        """Who is behind some counts.

        Parameters
        ----------
        row : int or Row, optional
            A row of `evidence`, counted from 0, or the row of a source. By default, what the reason quotes.

        Returns
        -------
        DataFrame
            user_id, has_antecedents and likes_item of everyone who was counted. It is empty for a row that
            counts no people (a business rule, a trend or a repeat), and for a score without terms.

        Examples
        --------
        >>> why = rr.Popular().fit(rr.load_sample("toy")).explain("User1", "Item8")
        >>> len(why.people()), int(why.people()["likes_item"].sum())
        (6, 3)
        """
        ratings = self.profile.ratings
        term = (self.quote or next(iter(self.rows), None)) if row is None else self._term(row)
        users: Ints = np.empty(0, np.int32)
        if term and term.kind in ("rule", "weighted", "popular", "vote"):
            users = self.counted(term)
        has_antecedents = np.ones(len(users), bool)
        for item_id in term.antecedents if term else ():
            has_antecedents &= counts.are_fans(ratings, users, ratings.item_index(item_id))
        columns = {
            "user_id": ratings.user_ids[users],
            "has_antecedents": has_antecedents,
            "likes_item": counts.are_fans(ratings, users, self.item),
        }
        return pd.DataFrame(columns).infer_objects()

    def _term(self, row: int | Row) -> Row:
        if isinstance(row, Row):
            return row
        check_count("row", row, 0)
        if row >= len(self.rows):
            raise SettingError(
                f"This explanation has {len(self.rows)} rows, counted from 0; got ",
                Setting("row", row),
                ".",
            )
        return self.rows[row]


def _frame(records: list[tuple], columns: list[str]) -> pd.DataFrame:
    """Largest contribution first. Ids stay objects, or a None among them would turn 42 into 42.0."""
    names = [*columns, "contribution"]
    records = sorted(records, key=lambda record: -record[-1])
    values = zip(*records, strict=True) if records else [()] * len(names)
    kinds = {"item_id": object, "user_id": object, "antecedents": object, "contribution": float}
    return pd.DataFrame(
        {
            name: pd.Series(list(column), dtype=kinds.get(name))
            for name, column in zip(names, values, strict=True)
        }
    )
