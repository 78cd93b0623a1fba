"""One person's list under one model, as they see it. Every question about a list is answered from here."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Floats, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import reasons, wording
from rulerec.explain.counts import Circle
from rulerec.explain.evidence import Row
from rulerec.explain.explanation import Explanation
from rulerec.explain.reasons import Reason
from rulerec.models.business.steering import Steering
from rulerec.models.hooks import ByLikeCount, Hooks

if TYPE_CHECKING:
    from rulerec.models.base import Recommender


class _Fallback(ByLikeCount):
    def __init__(self, ratings: Ratings) -> None:
        self._ratings = ratings


@dataclass(eq=False)
class Listing:
    """Scores come in three steps, each worked out once.

    1. The model scores every item, and those that may not be listed are cleared.
    2. If that leaves nothing and the model has a fallback, the numbers of likes take the scores' place.
    3. The business rules act.
    """

    model: Recommender
    profile: Profile
    steering: Steering
    _known_rows: dict[int, list[Row]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, model: Recommender, profile: Profile) -> Listing:
        """The list under the model's own business rules."""
        return cls(model, profile, model._steering)

    def under(self, steering: Steering) -> Listing:
        """The list under other business rules, without running the model again."""
        other = Listing(self.model, self.profile, steering)
        other._own_scores = self._own_scores
        return other

    @cached_property
    def excluded(self) -> Ints:
        """The items that may not be listed."""
        return self.model._excluded(self.profile)

    def _cleared(self, scores: Floats) -> Floats:
        scores[self.excluded] = 0
        return scores

    @cached_property
    def _own_scores(self) -> Floats:
        return self._cleared(self.model._scores(self.profile))

    @cached_property
    def is_fallback(self) -> bool:
        """Whether popular items stand in, because the model has nothing for this person that may be listed."""
        if not self.model._falls_back:
            return False
        if self.model.traits.personal and not len(self.profile.liked):
            return True
        return not len(top_positive(self.steering.unblocked(self.profile, self._own_scores), 1))

    @property
    def scorer(self) -> Hooks:
        """What the scores come from: the model, or its fallback."""
        return _Fallback(self.model.ratings) if self.is_fallback else self.model

    @cached_property
    def unsteered(self) -> Floats:
        """The scores before any business rule."""
        return self._cleared(self.scorer._scores(self.profile)) if self.is_fallback else self._own_scores

    @cached_property
    def scores(self) -> Floats:
        """The scores that the list is ranked by."""
        return self.steering.apply(self.profile, self.unsteered, self.excluded)

    def top(self, n: int) -> tuple[Ints, Floats]:
        """The positions and scores of the list."""
        # A business rule may lift any item, so it needs every score.
        if not self.steering.bound and len(self.profile.liked):
            leading = self.model._leading_scores(self.profile, n)
            if leading is not None and len(items := top_positive(leading, n)):
                self.is_fallback = False
                return items, leading[items]
        items = top_positive(self.scores, n)
        return items, self.scores[items]

    @cached_property
    def circle(self) -> Circle:
        """The person and the neighbors behind this list."""
        scorer = self.scorer
        return Circle(self.profile, scorer._neighbors, tuple(scorer.neighborhoods.values()))

    def business_rows(self, item: int) -> list[Row]:
        """What each business rule adds to an item's score."""
        if not self.steering.bound:
            return []
        return self.steering.rows(self.profile, self.unsteered, self.excluded, item)

    def _unsteered_rows(self, item: int) -> list[Row]:
        """The terms before any business rule. An explanation and its reason both ask for them."""
        if item not in self._known_rows:
            self._known_rows[item] = self.scorer._rows(self.profile, item)
        return self._known_rows[item]

    def rows(self, item: int) -> list[Row]:
        """The terms that an item's score is the sum of, largest first."""
        if item in self.excluded:
            return []
        rows = self._unsteered_rows(item) + self.business_rows(item)
        return sorted(rows, key=lambda row: -row.contribution)

    def explanation(self, item: int) -> Explanation:
        """Any item's score, taken apart."""
        return Explanation(
            self.profile,
            item,
            float(self.scores[item]),
            self.rows(item),
            self.circle,
            find_reason=partial(self._reason, item),
            counted=partial(self.scorer._counted, self.profile),
            witnesses=partial(self.scorer._witnesses, self.profile, item=item),
        )

    def _reason(self, item: int) -> Reason:
        if item in self.excluded:
            return Reason(wording.already_rated(self.profile, item))
        return self.reasons(np.array([item]))[0]

    def reasons(self, items: Ints) -> list[Reason]:
        """The reason for each of some items that may be listed."""
        leading = self.scorer._leading_rows(self.profile, items)
        found = []
        for place, item in enumerate(items.tolist()):
            total = float(self.unsteered[item])
            terms = leading[place] if leading and total > 0 else self._unsteered_rows(item)
            found.append(reasons.for_item(self.circle, item, terms, total, self.business_rows(item)))
        return found

    def sources(self, items: Ints) -> list[str]:
        """What puts each of some items on the list: "business", "popular" or "personal"."""
        if self.is_fallback or not self.model.traits.personal:
            sources = np.full(len(items), "popular")
        else:
            sources = np.where(self.model._are_common(self.profile, items), "popular", "personal")
        if self.steering.bound:
            sources = np.where(self.scores[items] > self.unsteered[items], "business", sources)
        return sources.tolist()
