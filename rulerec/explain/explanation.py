"""A score taken apart. Each view regroups the same rows, so each adds up to the score."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.errors import SettingError
from rulerec.data.ids import in_order
from rulerec.explain import evidence, wording
from rulerec.explain.answer import AboutItem
from rulerec.explain.evidence import Row


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(AboutItem):
    score: float
    rows: list[Row]  # largest first
    counted: Callable[[Row], Ints]  # the users among whom a row's counts were taken

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """A row for each term of the score; `contribution` adds up to it."""
        return evidence.to_frame(self.rows)

    @cached_property
    def reason(self) -> str:
        """What carries the score, in a sentence or two with counts of people."""
        return wording.reason(self.profile, self.item, self.rows)

    def __str__(self) -> str:
        return f"{self.title} (score {wording.number(self.score)}). {self.reason}"

    def __repr__(self) -> str:
        return f"<Explanation: {self}>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self))}</p>{self.by_item()[['source', 'contribution']].to_html(index=False)}"

    def flows(self) -> pd.DataFrame:
        """How much each source gives through each rule: kind, item_id, source, rule, contribution.

        A rule's base rate is owed to no liked item. Its uplift is shared equally by the items on its left.
        """
        ratings = self.profile.ratings
        totals: dict[tuple, float] = defaultdict(float)
        for row in self.rows:
            rule = wording.rule_name(ratings, row)
            if not row.antecedents or row.kind == "business":
                totals[row.kind, None, rule, rule] += row.contribution
                continue
            if row.base:
                totals["popular", None, wording.popular_name(row), rule] += row.base
            for item_id in in_order(row.antecedents):
                share = (row.contribution - row.base) / len(row.antecedents)
                totals["item", item_id, wording.item_name(ratings, row, item_id), rule] += share
        return _frame([(*key, total) for key, total in totals.items()], ["kind", "item_id", "source", "rule"])

    def by_item(self) -> pd.DataFrame:
        """kind, item_id, source, contribution: a row per liked item, and rows for what no item is owed."""
        totals: dict[tuple, float] = defaultdict(float)
        for kind, item_id, source, _, contribution in self.flows().itertuples(index=False):
            totals[kind, item_id, source] += contribution
        return _frame([(*key, total) for key, total in totals.items()], ["kind", "item_id", "source"])

    def by_rule(self) -> pd.DataFrame:
        """A row per rule, over the `terms` in which it won. Counts are of its largest, evidence row `row`."""
        records = []
        for places in self._groups(wording.rule_key):
            first, rows = self.rows[places[0]], [self.rows[place] for place in places]
            name = wording.rule_name(self.profile.ratings, first)
            counts = first.count, first.antecedent_count
            base, total = sum(row.base for row in rows), sum(row.contribution for row in rows)
            records.append((first.kind, first.antecedents, name, len(rows), places[0], *counts, base, total))
        return _frame(
            records, ["kind", "antecedents", "rule", "terms", "row", "count", "antecedent_count", "base"]
        )

    def by_neighbor(self) -> pd.DataFrame:
        """A row per rule set or voter. `rule` and the counts are of its largest term, evidence row `row`."""
        records = []
        for places in self._groups(lambda row: (row.scope, row.user_id, row.kind == "business")):
            first = self.rows[places[0]]
            names = wording.owner_name(first), wording.rule_name(self.profile.ratings, first)
            counts = first.count, first.antecedent_count
            total = sum(self.rows[place].contribution for place in places)
            records.append((first.user_id, first.scope, *names, first.similarity, places[0], *counts, total))
        columns = ["user_id", "scope", "source", "rule", "similarity", "row", "count", "antecedent_count"]
        return _frame(records, columns)

    def people(self, row: int = 0) -> pd.DataFrame:
        """Who is behind the counts of an evidence row: user_id, has_antecedents, likes_item."""
        if not 0 <= row < len(self.rows):
            raise SettingError(f"This explanation has {len(self.rows)} rows, counted from 0; got row={row}.")
        ratings, term = self.profile.ratings, self.rows[row]
        users = np.empty(0, np.int32) if term.kind == "business" else self.counted(term)
        left = [ratings.item_index(item_id) for item_id in term.antecedents]
        held = (ratings.likes if term.relation == "liked" else ratings.matrix)[users][:, left]
        columns = {
            "user_id": ratings.user_ids[users],
            "has_antecedents": np.diff(held.indptr) == len(left),
            "likes_item": np.diff(ratings.likes[users][:, [self.item]].indptr) == 1,
        }
        return pd.DataFrame(columns).infer_objects()

    def _groups(self, key: Callable[[Row], Hashable]) -> list[list[int]]:
        groups = defaultdict(list)
        for place, row in enumerate(self.rows):
            groups[key(row)].append(place)
        return list(groups.values())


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
