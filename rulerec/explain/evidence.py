"""TEMPORARY: builds the terms of `terms` from the arguments of the former `Row`, until every model has moved."""

from dataclasses import replace
from math import nan
from typing import Any

from rulerec.explain import terms
from rulerec.mining.rule_counts import RuleCounts

SOLID_COUNT = 6
LEAST_LIFT = 1.1


def _row(kind: str, contribution: float, base: float = 0.0, **fields: Any) -> terms.Term:
    """A term."""
    left = fields.get("antecedents", frozenset())
    if kind == "chance":
        return terms.Draw(contribution)
    if kind == "business":
        return terms.Business(contribution, fields["name"], left)
    counts = RuleCounts(
        *(fields.pop(name) for name in ("count", "antecedent_count", "consequent_count", "people"))
    )
    if kind == "weighted":
        liked = fields.pop("relation") == "liked"
        return terms.WeightedRule(contribution, counts=counts, liked=liked, **fields)
    return terms.Rule(contribution, counts=counts, base=base, **fields)


def _replace(rule: terms.Rule, kind: str = "", weight: float = nan, relation: str = "", **fields: Any) -> Any:
    if not kind:
        return replace(rule, **fields)
    return terms.WeightedRule(
        rule.contribution,
        counts=rule.counts,
        antecedents=rule.antecedents,
        weight=weight,
        liked=relation == "liked",
    )


terms.Rule._replace = _replace  # type: ignore[attr-defined]
Row: Any = type("Row", (), {"__new__": lambda _, *given, **fields: _row(*given, **fields)})
