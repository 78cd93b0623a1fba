"""The terms that a score is the sum of. Every model and every business rule speaks in these."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from math import nan
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Id
from rulerec.data.profile import Profile
from rulerec.mining.rule_counts import RuleCounts

Scope = Literal["own", "neighbor", "everyone"]


class Term:
    """One term of a score. The values here hold for every kind of term that has none of its own."""

    contribution: float
    base: float = 0.0  # the part of it that is owed to the item's base rate
    antecedents: frozenset[Id] = frozenset()  # the person's ratings that it hangs on
    scope: Scope = "everyone"  # whose people were counted
    user_id: Id | None = None  # whose rule set or vote it is; None for everyone's, and for a visitor's own

    @property
    def kind(self) -> str:
        """Its word in `Explanation.evidence`."""
        raise NotImplementedError

    if not TYPE_CHECKING:  # so that our own code is held to each kind's own fields

        def __getattr__(self, name: str) -> Any:
            """Users may read any term like its row of `Explanation.evidence`."""
            if name not in _BLANK_ROW:
                raise AttributeError(f"{type(self).__name__} has no {name!r}.")
            return as_row(self)[name]


@dataclass(frozen=True)
class CountedRule(Term):
    """What all rules share. Their counts are of likes, also where the person only rated the left side."""

    contribution: float
    _: KW_ONLY
    counts: RuleCounts
    antecedents: frozenset[Id] = frozenset()

    @property
    def count(self) -> int:
        """The people who like the left side and the item."""
        return self.counts.both

    @property
    def antecedent_count(self) -> int:
        """The people who like the left side."""
        return self.counts.left

    @property
    def consequent_count(self) -> int:
        """The people who like the item."""
        return self.counts.right

    @property
    def people(self) -> int:
        """All who were counted."""
        return self.counts.size


@dataclass(frozen=True, kw_only=True)
class Rule(CountedRule):
    """A rule that counts by its confidence. With nothing on the left, that is the item's base rate."""

    base: float = 0.0
    scope: Scope = "everyone"
    user_id: Id | None = None
    similarity: float = nan  # the weight of its rule set

    @property
    def kind(self) -> str:
        """Either "rule" or, with nothing on the left, "popular"."""
        return "rule" if self.antecedents else "popular"


@dataclass(frozen=True, kw_only=True)
class WeightedRule(CountedRule):
    """A rule from one rated item that counts by a learned weight, and by its support among the neighbors."""

    kind = "weighted"

    weight: float
    liked: bool = True  # whether the person likes the left side, or merely rated it
    recency: float = 1.0  # the factor by which the age of that rating scales the term
    neighbor_count: int = 0  # `count` among the person's neighbors
    neighbor_antecedent_count: int = 0  # `antecedent_count` among them
    from_neighbors: float = 0.0  # the part of the term that is owed to their support


@dataclass(frozen=True)
class Vote(Term):
    """One neighbor's own rating of the item."""

    kind = "vote"
    scope = "neighbor"

    contribution: float
    _: KW_ONLY
    user_id: Id | None
    similarity: float
    rating: float
    is_like: bool
    fans: int  # the neighbors who like the item
    neighbors: int


@dataclass(frozen=True)
class Demand(Term):
    """How often the item was chosen lately, and ever. Each total is that of all items."""

    kind = "trend"

    contribution: float
    _: KW_ONLY
    days: int
    recent: int
    recent_total: int
    ever: int
    ever_total: int
    in_orders: bool  # whether orders are counted, or else likes


@dataclass(frozen=True)
class Repeat(Term):
    """The item was in `count` of the person's own last `orders`."""

    kind = "repeat"
    scope = "own"

    contribution: float
    count: int
    orders: int


@dataclass(frozen=True)
class Draw(Term):
    """A random number."""

    kind = "chance"

    contribution: float


@dataclass(frozen=True)
class Business(Term):
    """What a business rule adds. It is no evidence of anyone's taste."""

    kind = "business"

    contribution: float
    name: str
    antecedents: frozenset[Id] = frozenset()


_COUNTS = "count", "antecedent_count", "consequent_count", "people"

# The columns of the table, each with its value for a term that has none.
_BLANK_ROW: dict[str, Any] = {
    "kind": "",
    "contribution": 0.0,
    "base": 0.0,
    "user_id": None,
    "scope": "",
    "similarity": nan,
    "antecedents": frozenset(),
    "relation": "liked",
    **dict.fromkeys(_COUNTS, 0),
    "weight": nan,
    "name": "",
    "neighbor_count": 0,
    "neighbor_antecedent_count": 0,
    "recency": 1.0,
    "from_neighbors": 0.0,
    "days": nan,
}


def as_row(term: Term) -> dict[str, Any]:
    """A term in the columns of the table. A field goes into the column of its name, if there is one."""
    row = _BLANK_ROW | {"kind": term.kind, "scope": term.scope}
    row |= {name: value for name, value in vars(term).items() if name in row}
    counts: tuple[int, ...] = ()
    match term:
        case CountedRule():
            counts = term.counts[:4]
        case Vote():
            counts = int(term.is_like), 1, term.fans, term.neighbors
            row["weight"] = term.rating
        case Demand():
            counts = term.recent, term.recent_total, term.ever, term.ever_total
        case Repeat():
            counts = term.count, term.orders
    if not is_from_likes(term):
        row["relation"] = "rated"
    return row | dict(zip(_COUNTS, counts, strict=False))


def to_frame(terms: Iterable[Term]) -> pd.DataFrame:
    """The terms as a table, with confidence, base_rate and uplift worked out."""
    rows = [as_row(term) for term in terms]
    for row in rows:
        row["confidence"] = row["count"] / row["antecedent_count"] if row["antecedent_count"] else nan
        row["base_rate"] = row["consequent_count"] / row["people"] if row["people"] else nan
        row["uplift"] = row["contribution"] - row["base"] if row["kind"] in ("rule", "weighted") else 0.0
    frame = pd.DataFrame(rows, columns=[*_BLANK_ROW, "confidence", "base_rate", "uplift"])
    # As objects, or a None among the ids would turn 42 into 42.0.
    frame["user_id"] = pd.Series([row["user_id"] for row in rows], dtype=object)
    return frame.astype({"contribution": float})


class ScoreParts(NamedTuple):
    """What the scores of some items are owed to. That is all a reason needs, and far quicker than all terms."""

    by_rating: Floats  # the person's rated items × these items: what the rules from one add to the other
    others: Sequence[Sequence[Term]]  # for each item, its terms that are neither rules nor votes
    favors_recent: bool = False  # whether a recent like counts more than an old one
    base: Floats | None = None  # for each item, what its base rates and the neighbors' votes add

    @classmethod
    def of_terms(cls, profile: Profile, terms_by_item: Sequence[Sequence[Term]]) -> ScoreParts:
        """The parts of whole lists of terms. What a rule adds to the base rate is shared by its left side."""
        places = {item_id: place for place, item_id in enumerate(profile.ratings.item_ids[profile.items])}
        by_rating = np.zeros((len(places), len(terms_by_item)))
        base = np.zeros(len(terms_by_item))
        others: list[list[Term]] = [[] for _ in terms_by_item]
        favors_recent = False
        for column, terms in enumerate(terms_by_item):
            for term in terms:
                if not isinstance(term, CountedRule | Vote):
                    others[column].append(term)
                    continue
                base[column] += term.base if term.antecedents else term.contribution
                for item_id in term.antecedents:
                    by_rating[places[item_id], column] += uplift_per_like(term)
                favors_recent |= isinstance(term, WeightedRule) and term.recency < 1
        return cls(by_rating, others, favors_recent, base)


def uplift_per_like(term: Term) -> float:
    """What a term owes to each item on its left. Its base rate is owed to none of them."""
    return (term.contribution - term.base) / len(term.antecedents)


def is_from_likes(term: Term) -> bool:
    """Whether the person likes what a term hangs on, and did not merely rate it."""
    return not isinstance(term, WeightedRule) or term.liked
