"""The rows that a score is the sum of. Every model and every business rule speaks in these."""

from collections.abc import Iterable
from math import nan
from typing import Literal, NamedTuple

import pandas as pd

from rulerec.core.arrays import Id

Kind = Literal[
    "rule",  # an association rule, counted by its confidence
    "weighted",  # a rule counted by a learned weight
    "popular",  # the item's base rate among some people: a rule with nothing on the left
    "vote",  # one neighbor's own rating
    "chance",  # the Random reference's draw
    "business",  # added by hand, and no evidence of anyone's taste
]


class Row(NamedTuple):
    kind: Kind
    contribution: float
    base: float = 0.0  # the part owed to the item's base rate; the rest is `uplift`
    user_id: Id | None = None  # whose rule set or vote; None for everyone's, and for a visitor's own
    scope: Literal["own", "neighbor", "everyone"] = "everyone"  # whose people were counted
    similarity: float = nan
    antecedents: frozenset[Id] = frozenset()
    relation: Literal["liked", "rated"] = "liked"  # what the target did to the antecedents
    # People with the antecedents who like the item. It hides tuple.count, which no row needs.
    count: int = 0  # type: ignore[assignment]
    antecedent_count: int = 0
    consequent_count: int = 0  # people who like the item
    people: int = 0
    weight: float = nan  # a learned weight, or a neighbor's rating
    name: str = ""  # a business rule's


def to_frame(rows: Iterable[Row]) -> pd.DataFrame:
    """The rows, largest first, with confidence, base_rate and uplift worked out."""
    records = [
        (
            *row,
            row.count / row.antecedent_count if row.antecedent_count else nan,
            row.consequent_count / row.people if row.people else nan,
            row.contribution - row.base if row.kind in ("rule", "weighted") else 0.0,
        )
        for row in rows
    ]
    columns = [*Row._fields, "confidence", "base_rate", "uplift"]
    frame = pd.DataFrame(records, columns=columns)
    frame["user_id"] = pd.Series([record[3] for record in records], dtype=object)
    return frame.astype({"contribution": float})
