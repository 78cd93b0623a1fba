"""One person's ranking under one model. Every question about a list is answered from here."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Generic, TypeVar

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Floats, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.explain import reasons, why_not
from rulerec.explain.counts import OwnNeighbors
from rulerec.explain.explanation import Explanation
from rulerec.explain.reasons import Draft, Reason
from rulerec.explain.terms import Business, Term
from rulerec.explain.why_not import Obstacle, WhyNot
from rulerec.models.business.steering import Steering
from rulerec.models.hooks import ByLikeCount, Hooks

Model = TypeVar("Model", bound=Hooks)


@dataclass(eq=False)
class Listing(Generic[Model]):
    """Scores come in three steps, each worked out once.

    1. The model scores every item, and those that may not be listed are cleared.
    2. If that leaves nothing and the model has a fallback, the numbers of likes take the scores' place.
    3. The business rules act.
    """

    model: Model
    profile: Profile
    steering: Steering
    _own_scores_by_repeats: dict[bool, Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, model: Model, profile: Profile) -> Listing[Model]:
        """The list under the model's own business rules."""
        return cls(model, profile, model._steering)

    def under(self, steering: Steering) -> Listing[Model]:
        """The list under other business rules, without running the model again."""
        return replace(self, steering=steering)

    @property
    def has_repeats(self) -> bool:
        """Whether it may hold what the person already has."""
        return self.model._repeats and self.model.traits.repeats

    @cached_property
    def _only_new(self) -> Listing[Model]:
        return replace(self, model=self.model._but(_repeats=False))

    @property
    def without_repeats(self) -> Listing[Model]:
        """The list of new items alone. A model that lists repeats by nature has no other list."""
        has_other = self.has_repeats and not type(self.model)._repeats
        return self._only_new if has_other else self

    @cached_property
    def excluded(self) -> Ints:
        """The items that may not be listed."""
        return self.model._excluded(self.profile)

    def _cleared(self, scores: Floats) -> Floats:
        scores[self.excluded] = 0
        scores[self.model._withheld] = 0
        return scores

    @property
    def _own_scores(self) -> Floats:
        known, repeats = self._own_scores_by_repeats, self.model._repeats
        if repeats not in known:
            known[repeats] = self._cleared(self.model._scores(self.profile))
        return known[repeats]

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
        return ByLikeCount()._but(_ratings=self.model.ratings) if self.is_fallback else self.model

    @cached_property
    def unsteered(self) -> Floats:
        """The scores before any business rule."""
        return self._cleared(self.scorer._scores(self.profile)) if self.is_fallback else self._own_scores

    @cached_property
    def scores(self) -> Floats:
        """The scores that the list is ranked by."""
        return self.steering.apply(self.profile, self.unsteered, self.excluded)

    @property
    def _can_take_shortcuts(self) -> bool:
        """A business rule may lift any item, so it needs every score. And once all are known, none is quicker."""
        return not self.steering.bound and self.model._repeats not in self._own_scores_by_repeats

    def top(self, n: int) -> tuple[Ints, Floats]:
        """The positions and scores of the n best items."""
        if self._can_take_shortcuts and len(self.profile.liked):
            withheld = self.model._withheld
            leading = self.model._leading_scores(self.profile, n + int(np.count_nonzero(withheld)))
            if leading is not None and len(items := top_positive(np.where(withheld, 0, leading), n)):
                self.is_fallback = False
                return items, leading[items]
        items = top_positive(self.scores, n)
        return items, self.scores[items]

    def scores_of(self, items: Ints) -> Floats:
        """The scores of some items."""
        if not self.is_fallback and self._can_take_shortcuts:
            quick = self.model._scores_of(self.profile, items)
            if quick is not None:
                return np.where(self.model._withheld[items], 0, quick)
        return self.scores[items]

    @cached_property
    def neighbors(self) -> OwnNeighbors:
        """The neighbors behind this list."""
        scorer = self.scorer
        users, similarities = scorer._neighbors(self.profile)
        sizes = {min(size, len(users)) for size in scorer.neighborhoods.values()}
        return OwnNeighbors(users, similarities, sorted(sizes - {0}))

    def business_rows(self, item: int) -> list[Business]:
        """What each business rule adds to an item's score."""
        if not self.steering.bound:
            return []
        return self.steering.rows(self.profile, self.unsteered, self.excluded, item)

    def rows(self, item: int) -> list[Term]:
        """The terms that an item's score is the sum of, largest first."""
        if item in self.excluded:
            return []
        own = [] if self.model._withheld[item] else self.scorer._rows(self.profile, item)
        return sorted([*own, *self.business_rows(item)], key=lambda row: -row.contribution)

    def explanations(self, items: Ints) -> list[Explanation]:
        """Any items' scores, taken apart. Their reasons are found together, when the first is asked for."""
        all_reasons = cache(lambda: list(reasons.finish([self.draft_reasons(items)])))

        def reason(place: int) -> Reason:
            unlisted = self._why_unlisted(int(items[place]))
            return Reason(unlisted.reason) if unlisted else all_reasons()[place]

        return [
            Explanation(
                self.profile,
                item,
                score,
                self.rows(item),
                self.neighbors,
                find_reason=partial(reason, place),
                counted=partial(self.scorer._counted, self.profile),
                witnesses=partial(self.scorer._witnesses, self.profile, item=item),
            )
            for place, (item, score) in enumerate(
                zip(items.tolist(), self.scores_of(items).tolist(), strict=True)
            )
        ]

    def explain(self, item: int) -> Explanation:
        """One item's score, taken apart."""
        return self.explanations(np.array([item]))[0]

    def why_not(self, item: int, n: int) -> WhyNot:
        """What keeps an item out of the top n."""
        profile = self.profile
        cause, reason, numbers = self._why_unlisted(item) or self._obstacle(item, n)
        # Under a fallback too, these are the model's own: such a like would make the list personal.
        could_help = cause in ("outranked", "missing_likes") and item not in profile.seen
        missing = self.model._missing_likes(profile, item) if could_help else []
        if cause == "outranked":
            lowering = [row.name for row in self.business_rows(item) if row.contribution < 0]
            reason += why_not.further(profile, lowering, missing)
            if self.is_fallback:
                reason = f"With nothing else to go on, your list is simply what is most common. {reason}"
        return WhyNot(profile, item, cause, reason, dict(numbers), missing)

    def _why_unlisted(self, item: int) -> Obstacle | None:
        """What keeps an item off the list whatever the model makes of it."""
        if item in self.excluded:
            return why_not.seen(self.profile, item)
        if not self.model._withheld[item] or self.scores[item] > 0:  # a business rule may suggest it
            return None
        if self.model.ratings.fees[item]:
            return Obstacle("fee", "It is postage or a fee, and those are never recommended.")
        return Obstacle("stopped", "It has stopped selling, so it is no longer recommended.")

    def _obstacle(self, item: int, n: int) -> Obstacle:
        if blocks := self.steering.blocking(self.profile, item):
            return why_not.blocked([rule.name for rule in blocks], float(self.unsteered[item]))
        listed, leading = self.top(n)
        if item in listed:  # its rank is known without scoring every item
            scores = np.zeros(self.model.ratings.n_items)
            scores[listed] = leading
        else:
            scores = self.scores
        return why_not.ranked(scores, item, n) or self.scorer._obstacle(self.profile, item)

    def draft_reasons(self, items: Ints) -> Draft:
        """What some items' reasons need of the model. Many lists' drafts are far quicker to finish together."""
        parts = self.scorer._score_parts(self.profile, items)
        totals = self.unsteered[items] if self.steering.bound else self.scores_of(items)
        by_hand = [self.business_rows(item) for item in items.tolist()]
        return Draft(self.profile, self.neighbors, items, parts, totals, by_hand)

    def sources(self, items: Ints) -> list[str]:
        """What puts each of some items on the list: "business", "popular" or "personal"."""
        if self.is_fallback or not self.model.traits.personal:
            sources = np.full(len(items), "popular")
        else:
            sources = np.where(self.model._are_common(self.profile, items), "popular", "personal")
        if self.steering.bound:
            sources = np.where(self.scores[items] > self.unsteered[items], "business", sources)
        return sources.tolist()
