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
    "trend",  # the item had `count` of the `antecedent_count` orders or likes of the last `weight` days
    "repeat",  # the item was in `count` of the user's own last `antecedent_count` orders
    "chance",  # the Random reference's draw
    "business",  # added by hand, and no evidence of anyone's taste
]

SOLID_COUNT = 6  # with fewer people behind it, a rule rests on a handful
LEAST_LIFT = 1.1  # a share is better than usual once it is this many times the share among everyone


class Row(NamedTuple):
    """One term of a score. Its counts are of likes, also where the target only rated the antecedents."""

    kind: Kind
    contribution: float
    base: float = 0.0  # the part owed to the item's base rate; the rest is `uplift`
    user_id: Id | None = None  # whose rule set or vote; None for everyone's, and for a visitor's own
    scope: Literal["own", "neighbor", "everyone"] = "everyone"  # whose people were counted
    similarity: float = nan
    antecedents: frozenset[Id] = frozenset()
    relation: Literal["liked", "rated"] = "liked"  # what the target did to the antecedents
    # People who like the antecedents and the item. It hides tuple.count, which no row needs.
    count: int = 0  # type: ignore[assignment]
    antecedent_count: int = 0  # people who like the antecedents
    consequent_count: int = 0  # people who like the item
    people: int = 0  # all who were counted
    weight: float = nan  # a learned weight, a neighbor's rating, or a trend's days
    name: str = ""  # a business rule's; for a trend, "order" if it counts orders
    neighbor_count: int = 0  # `count` among the target's neighbors, where the row counts everyone
    neighbor_antecedent_count: int = 0  # `antecedent_count` among them
    recency: float = 1.0  # the factor by which the age of the like scales the term

    @property
    def beats_usual(self) -> bool:
        """Whether the item is clearly more common beside the antecedents than among all who were counted."""
        return self.count * self.people >= LEAST_LIFT * self.consequent_count * self.antecedent_count > 0

    @property
    def is_thin(self) -> bool:
        """Whether it rests on a handful of people."""
        return self.kind in ("rule", "weighted", "popular", "trend") and self.count < SOLID_COUNT


def to_frame(rows: Iterable[Row]) -> pd.DataFrame:
    """The rows as a table, with confidence, base_rate and uplift worked out."""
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
    user_ids = [record[columns.index("user_id")] for record in records]
    frame["user_id"] = pd.Series(user_ids, dtype=object)  # or a None among them would turn 42 into 42.0
    return frame.astype({"contribution": float})
