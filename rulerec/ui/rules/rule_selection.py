"""From the filter to the rules on show: filtered, folded, cut to the best, and narrowed to the dragged box."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Ints
from rulerec.discover.chance import with_p_adjusted
from rulerec.discover.find import RANKINGS, least_count
from rulerec.discover.unlike import between_categories, between_products
from rulerec.mining.folding import fold
from rulerec.mining.policies import count_of
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.ui.app import link
from rulerec.ui.common import widgets
from rulerec.ui.rules import rule_filter
from rulerec.ui.rules.rule_filter import BOUNDS, LABELS, SIDES, Filter
from rulerec.ui.rules.rule_source import Source

T = TypeVar("T")

_UNLIKE = {"no_variants": between_products, "across_categories": between_categories}


@dataclass(frozen=True, eq=False)
class Selection:
    """The rules that pass the filter, and which of them have a row."""

    source: Source
    wanted: Filter
    key: Hashable
    passing: RuleTable
    under: Ints  # for each passing rule, the position of the one whose row it shares
    rows: Ints  # the positions of the rules that have a row

    @classmethod
    def of(cls, source: Source, wanted: Filter, profile: rr.Profile) -> Selection:
        """Apply the filter, or take the result from the cache."""
        conditions = wanted.conditions
        source = _searched(source, wanted)
        filter_key = repr(conditions), profile.key if "fires" in conditions else None
        passing = source.cached(("passing", filter_key), lambda: _passing(source, conditions, profile))
        positions = np.arange(len(passing))
        under = source.cached(("fold", filter_key), lambda: fold(passing)) if wanted.folds else positions
        rows = np.flatnonzero(under == positions)
        if wanted.top:
            rows = rows[_best(passing.take(rows), wanted.by, wanted.top)]
        return cls(source, wanted, (filter_key, wanted.folds, wanted.by, wanted.top), passing, under, rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def rules(self) -> RuleTable:
        """The rules that have a row."""
        return self.passing.take(self.rows)

    @property
    def measure(self) -> str:
        """What makes a rule good here."""
        return self.wanted.by or "lift_low"

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something derived from this selection, kept for all visitors."""
        return self.source.cached((self.key, key), compute)

    def within(self, bounds: dict[str, float]) -> Selection:
        """Only the rows inside some bounds, which `RuleTable.filter` takes."""
        if not bounds:
            return self
        rows = self.rules.assign(row=self.rows).filter(**bounds).extras["row"]  # type: ignore[arg-type]
        return Selection(self.source, self.wanted, (self.key, repr(bounds)), self.passing, self.under, rows)

    def best_rows(self, n: int | None = None, by: str | None = None, reverse: bool = False) -> Ints:
        """The positions in `passing` of the first `n` rows, by the filter's measure or by another."""
        return self.rows[_best(self.rules, by or self.wanted.by, n, reverse)]

    def folded_under(self, rows: Ints) -> Ints:
        """The positions of the other rules that share these rows."""
        is_asked = np.zeros(len(self.passing), bool)
        is_asked[rows] = True
        return np.flatnonzero(is_asked[self.under] & ~is_asked)

    def code(self, bounds: dict[str, float]) -> list[str]:
        """Lines that leave the rows within some bounds in `result`."""
        conditions, by, top = self.wanted.conditions, self.wanted.by, self.wanted.top
        imports, lines = [], [f"rules = {self.source.call}"]
        if _arguments(conditions):
            lines.append(f"rules = rules.filter({_spelled(_arguments(conditions))})")
        if "fires" in conditions:
            lines.append("rules = rules.take(rules.fires(who.likes, who.ratings.item_ids[who.seen]))")
        for name in _UNLIKE.keys() & conditions:
            imports.append(f"from rulerec.discover.unlike import {_UNLIKE[name].__name__}")
            lines.append(f"rules = rules.take({_UNLIKE[name].__name__}(rules, ratings))")
        if "real" in conditions:
            imports.append("from rulerec.discover.chance import with_p_adjusted")
            lines.append(f"rules = with_p_adjusted(rules).filter(max_p_adjusted={SIGNIFICANCE})")
        if self.wanted.folds:
            imports.append("from rulerec.mining.folding import folded")
            lines.append("rules = folded(rules)")
        if by:
            lines.append(f"rules = rules.best({by!r}, {top})" if top else f"rules = rules.best({by!r})")
        elif top:
            lines.append(f"rules = rules.take(slice({top}))")
        if bounds:
            lines.append(f"rules = rules.filter({_spelled(bounds)})")
        return [*imports, *self.source.setup, *lines, "result = rules.to_frame()"]


def _searched(source: Source, wanted: Filter) -> Source:
    """The strongest rules overall may hold none of those that are asked for, so the search is told of the wish."""
    conditions = wanted.conditions
    for_support = count_of(conditions.get("least_rule_support", 0), source.ratings.n_users)
    min_count = max(conditions.get("least_rule_count", 0), for_support)
    return source.searched(
        items=conditions.get("left") or conditions.get("right"),
        by=wanted.by if wanted.by in RANKINGS else None,
        min_count=min_count if min_count > least_count(source.rules.rule_set.source) else None,
    )


def _best(rules: RuleTable, by: str | None, n: int | None, reverse: bool = False) -> Ints:
    return rules.ranking(by, n, reverse=reverse) if by else np.arange(len(rules))[:n]


def _arguments(conditions: dict[str, Any]) -> dict[str, Any]:
    """Those of the conditions that `RuleTable.filter` takes, by its names for them."""
    names = {side: side for side in SIDES} | {"length": "lengths"}
    names |= {name: bound.argument for name, bound in BOUNDS.items()}
    return {names[name]: value for name, value in conditions.items() if name in names}


def _spelled(arguments: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())


def _passing(source: Source, conditions: dict[str, Any], profile: rr.Profile) -> RuleTable:
    rules = source.rules.filter(**_arguments(conditions))
    for name in _UNLIKE.keys() & conditions:
        rules = rules.take(_UNLIKE[name](rules, source.ratings))
    if "fires" in conditions:
        rules = rules.take(rules.fires(profile.likes, profile.ratings.item_ids[profile.seen]))
    if "real" in conditions:
        rules = with_p_adjusted(rules).filter(max_p_adjusted=SIGNIFICANCE)
    return rules


def explain_none(source: Source, wanted: Filter, profile: rr.Profile) -> None:
    """Say that no rule passes, name a condition whose change gives some, and offer that change."""
    conditions = wanted.conditions
    for name in reversed(conditions):
        others = {other: value for other, value in conditions.items() if other != name}
        rules = Selection.of(source, wanted._replace(conditions=others, folds=False), profile).passing
        if not len(rules):
            continue
        if name in BOUNDS:
            value, text = _highest(rules, BOUNDS[name])
            widgets.notice(f"No rule passes. Lower “{LABELS[name]}” to {text} or less.")
            st.button(f"Set it to {text}", type="primary", on_click=link.put, kwargs={name: value})
        else:
            widgets.notice(f"No rule passes. Without “{LABELS[name]}”, {len(rules):,} do.")
            st.button(f"Clear “{LABELS[name]}”", type="primary", on_click=rule_filter.clear, args=(name,))
        return
    widgets.notice("No rule passes.")
    st.button("Clear the filter", type="primary", on_click=rule_filter.clear)


def _highest(rules: RuleTable, bound: rule_filter.Bound) -> tuple[float, str]:
    """The highest round value of a bound that keeps a rule, for the link and as it is typed."""
    highest = (rules.counts if bound.measure == "count" else rules.measure(bound.measure)).max()
    if isinstance(bound.step, int):
        return int(highest), str(int(highest))
    digits = 2 - math.floor(math.log10(highest))
    value = math.floor(highest * 10**digits) / 10**digits
    return value, f"{100 * value if bound.is_share else value:g}"
