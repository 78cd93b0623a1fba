"""Rules that count by a learned weight in place of their confidence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_count, check_share
from rulerec.core.errors import BudgetError, SettingError
from rulerec.core.jit import kernel, unsigned
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain import why_not, wording
from rulerec.explain.evidence import Row
from rulerec.explain.why_not import MissingLike, Obstacle
from rulerec.mining.policies import counts_of
from rulerec.mining.rules import measures
from rulerec.models.base import NeighborRecommender, Traits, Who
from rulerec.models.ridge import Matrix, check_penalty
from rulerec.models.rule_weights import learn, strengths_of

# What `fit` chooses on each sample. `python -m benchmarks.accuracy --penalties` prints it.
SAMPLE_PENALTIES = {"movies": 320.0, "shop": 80.0, "toy": 320.0}

_SHARE_WEIGHT = 0.02
_MAX_RULES = 1_000_000
_MISSING_LIKES = 5


class _Fired(NamedTuple):
    """The rules that a profile fires, as columns."""

    antecedents: Ints
    consequents: Ints
    liked: Flags
    counts: Ints
    antecedent_counts: Ints
    weights: Floats
    contributions: Floats


@dataclass(eq=False)
class WeightedNRR(NeighborRecommender):
    """An item's score is the sum of the learned weights of the rules "x => item" over all x that the target
    rated, a dislike at half strength, plus a little for the share of their `n_neighbors` who like it.

    With `penalty=None`, `fit` chooses the penalty on a validation split. The one in use is `penalty_`.
    Rules join the 4,000 most-rated items, `weighted_items_`; the others score by the neighbors' share alone.
    """

    penalty: float | None = None
    n_neighbors: int = 100

    traits = Traits(weights=True, learns_at_fit=True, repeats=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_penalty(self.penalty)
        check_count("n_neighbors", self.n_neighbors)

    @property
    def neighborhoods(self) -> dict[str, int]:
        return {"predict": self.n_neighbors}

    @property
    def nbytes(self) -> int:
        return self._weights.nbytes + self._fans.nbytes

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        # The weights do not depend on the neighbors, so models that differ only in those share them.
        penalty = self._given("penalty")
        learned = ratings.derived.get(("weights", penalty), lambda: learn(ratings, penalty, progress))
        self.penalty_, self.weighted_items_, self._weights = learned
        self._places = np.full(ratings.n_items, -1)
        self._places[self.weighted_items_] = np.arange(len(self.weighted_items_))
        self._rater_counts = np.bincount(ratings.matrix.indices, minlength=ratings.n_items)
        by_item = ratings.likes.tocsc()
        self._fan_starts, self._fans = by_item.indptr, by_item.indices
        super()._fit(ratings, progress)

    def _scores(self, profile: Profile) -> Floats:
        scores = self._shares(profile)
        items, liked = self._antecedents(profile)
        scores[self.weighted_items_] += _sum_rows(self._weights, self._places[items], strengths_of(liked))
        return scores

    def _shares(self, profile: Profile) -> Floats:
        users, similarities = self._neighbors(profile)
        return self._says(similarities) @ self.ratings.likes[users]

    @staticmethod
    def _says(similarities: Floats) -> Floats:
        votes = similarities**2
        return _SHARE_WEIGHT * votes / (votes.sum() or 1)

    def votes(self, who: Who, item_id: Id) -> pd.Series:
        """What each neighbor who likes the item adds to its score, by user id."""
        users, similarities = self._neighbors(self.profile(who))
        fans = np.isin(users, self._fans_of(self.ratings.item_index(item_id)))
        return pd.Series(self._says(similarities)[fans], self.ratings.user_ids[users[fans]])

    def _antecedents(self, profile: Profile) -> tuple[Ints, Flags]:
        """The rated items that have rules, and which of them are liked."""
        has_rules = self._places[profile.items] >= 0
        return profile.items[has_rules], profile.is_like[has_rules]

    def _fans_of(self, item: int) -> Ints:
        return self._fans[self._fan_starts[item] : self._fan_starts[item + 1]]

    def _among_fans(self, item: int) -> Ints:
        """For every item, how many fans of this one dislike it (column 0) and like it (column 1)."""
        ratings, matrix = self.ratings, self.ratings.matrix
        return _tally(matrix.indptr, matrix.indices, ratings.is_like, self._fans_of(item), ratings.n_items)

    def _fired(self, profile: Profile, consequents: Ints) -> _Fired:
        items, liked = self._antecedents(profile)
        consequents = consequents[self._places[consequents] >= 0]
        block = self._weights[self._places[items], self._places[consequents, None]]
        counts = np.zeros(block.shape, np.int64)
        for place, item in enumerate(consequents.tolist()):
            dislikes, likes = self._among_fans(item)[items].T
            counts[place] = np.where(liked, likes, likes + dislikes)
        right, left = np.nonzero(block)
        weights = block[right, left].astype(np.float64)
        holders = np.where(liked, self.ratings.like_counts[items], self._rater_counts[items])
        columns = items[left], consequents[right], liked[left], counts[right, left], holders[left]
        return _Fired(*columns, weights, weights * strengths_of(liked[left]))

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        ratings = self.ratings
        item_ids, fans, people = ratings.item_ids, len(self._fans_of(item)), ratings.n_users
        rows = [
            Row(
                "weighted",
                contribution,
                antecedents=frozenset([item_ids[antecedent]]),
                relation="liked" if liked else "rated",
                count=count,
                antecedent_count=holders,
                consequent_count=fans,
                people=people,
                weight=weight,
            )
            for antecedent, _, liked, count, holders, weight, contribution in zip(
                *(column.tolist() for column in self._fired(profile, np.array([item]))), strict=True
            )
        ]
        if share := float(self._shares(profile)[item]):
            users, _ = self._neighbors(profile)
            liking = int(np.isin(users, self._fans_of(item)).sum())
            rows.append(
                Row(
                    "popular",
                    share,
                    share,
                    user_id=profile.user_id,
                    scope="own",
                    count=liking,
                    antecedent_count=len(users),
                    consequent_count=liking,
                    people=len(users),
                )
            )
        return rows

    def _counted(self, profile: Profile, row: Row) -> Ints:
        return self._neighbors(profile)[0] if row.scope == "own" else super()._counted(profile, row)

    def rules(
        self, who: Who, min_confidence: float = 0.0, *, n: int = 100, items: Iterable[Id] | None = None
    ) -> pd.DataFrame:
        """All rules from an item that the user rated to one of their top `n`, largest contribution first.

        `items` names the right sides in place of the top `n`; one the user has rated has no rules. Beside
        mlxtend's columns, counted over everyone, are the counts, `relation` ("liked", or "rated" for a
        dislike: what the user and the people counted did to the left side), `weight` and `contribution`.
        """
        check_share("min_confidence", min_confidence)
        profile, ratings = self.profile(who), self.ratings
        if items is None:
            consequents = self.top(profile, n)[0]
        elif isinstance(items, str) or not isinstance(items, Iterable):
            raise SettingError(f"items must be a list of item ids; got {items!r}.")
        else:
            consequents = np.array([ratings.item_index(item_id) for item_id in items], np.int64)
            consequents = np.setdiff1d(consequents, profile.seen)
        pairs = len(self._antecedents(profile)[0]) * np.count_nonzero(self._places[consequents] >= 0)
        if pairs > _MAX_RULES:
            raise BudgetError(
                f"That is up to {pairs:,} rules, and {_MAX_RULES:,} can be listed. Ask for fewer items."
            )
        fired = self._fired(profile, consequents)
        order = np.argsort(-fired.contributions, kind="stable")
        order = order[(fired.counts >= counts_of(min_confidence, fired.antecedent_counts))[order]]
        fired = _Fired._make(column[order] for column in fired)
        fans = ratings.like_counts[fired.consequents]
        return pd.DataFrame(
            {
                "antecedents": _singletons(ratings, fired.antecedents),
                "consequents": _singletons(ratings, fired.consequents),
                **measures(fired.counts, fired.antecedent_counts, fans, ratings.n_users),
                "count": fired.counts,
                "antecedent_count": fired.antecedent_counts,
                "consequent_count": fans,
                "relation": pd.array(["rated", "liked"], dtype="str").take(fired.liked.astype(np.intp)),
                "weight": fired.weights,
                "contribution": fired.contributions,
            }
        )

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """Exact for the rules. The neighbors' share is taken to stand still."""
        left, right = self._places[profile.liked], self._places[items]
        losses = np.zeros((len(left), len(right)))
        losses[np.ix_(left >= 0, right >= 0)] = self._weights[np.ix_(left[left >= 0], right[right >= 0])]
        return losses

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        if self._places[item] < 0:
            return []
        weights = np.zeros(self.ratings.n_items)
        weights[self.weighted_items_] = self._weights[:, self._places[item]]
        weights[profile.items] = 0
        both, fans = self._among_fans(item)[:, 1], self.ratings.like_counts
        best = top_positive(weights, _MISSING_LIKES).tolist()
        return [MissingLike(other, int(both[other]), int(fans[other])) for other in best]

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        ratings, rows = self.ratings, self._rows(profile, item)
        plain = why_not.from_terms([row.contribution for row in rows], int(ratings.like_counts[item]))
        if plain.cause == "counted_against":
            worst = min(rows, key=lambda row: row.contribution)
            heaviest = (
                f" What counts most against it is that you {worst.relation} "
                f"{ratings.join_labels(worst.antecedents)}."
            )
            return plain._replace(reason=plain.reason + heaviest)
        if plain.cause != "no_evidence":
            return plain
        if missing := self._missing_likes(profile, item):
            return why_not.missing_likes(profile, missing)
        lacking = super()._obstacle(profile, item)
        if self._places[item] >= 0:
            return lacking
        limit = wording.counted(len(self.weighted_items_), "most-rated item")
        reason = f"Rules are learned for the {limit}, and it is not one of them. {lacking.reason}"
        return lacking._replace(reason=reason)


def _singletons(ratings: Ratings, items: Ints) -> np.ndarray:
    """Each item as a frozenset of its id, built once however often it occurs."""
    distinct, places = np.unique(items, return_inverse=True)
    return np.fromiter((frozenset([item_id]) for item_id in ratings.item_ids[distinct]), object)[places]


@kernel
def _sum_rows(weights: Matrix, rows: Ints, strengths: Floats) -> Floats:
    """Adds in float64, so that a score equals the sum of its terms."""
    sums = np.zeros(len(weights))
    for place, row in enumerate(rows):
        strength = strengths[place]
        for column in range(len(sums)):
            sums[column] += strength * weights[row, column]
    return sums


@kernel
def _tally(indptr: Ints, items: Ints, is_like: Flags, users: Ints, n_items: int) -> Ints:
    counts = np.zeros((n_items, 2), np.int32)
    for user in users:
        for entry in range(indptr[user], indptr[user + 1]):
            counts[unsigned(items[unsigned(entry)]), unsigned(is_like[unsigned(entry)])] += 1
    return counts
