"""The path to an item in the EFIG of one rule set, and what it has to do with the item's reason."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Id
from rulerec.core.wording import title
from rulerec.data.words import Words
from rulerec.explain import wording
from rulerec.explain.explanation import Explanation
from rulerec.explain.terms import WeightedRule
from rulerec.mining.excerpt import winning_rule
from rulerec.mining.rule_set import RuleSet


class EfigPath(NamedTuple):
    """The rule that leads to an item in one rule set."""

    why: Explanation
    rule_set: RuleSet
    left: list[Id] | None  # empty where the item wins on popularity, and None where nothing leads to it
    lacks_reason: bool = False  # whether the reason names a rule that this set does not hold

    @classmethod
    def find(cls, why: Explanation, rule_set: RuleSet, max_length: int | None) -> EfigPath:
        """The set's best rule for the item. A weighted rule that the reason names comes first, if it is one here."""
        path = cls(why, rule_set, winning_rule(rule_set, max_length, why.profile, why.item_id))
        is_weighted = any(isinstance(term, WeightedRule) for term in why.rows)
        if not is_weighted or not why.named_likes or why.item in why.profile.seen or max_length == 1:
            return path
        for like in why.named_likes:
            ranks = rule_set.ranks()[[why.profile.ratings.item_index(like), why.item]]
            are_in_set = ranks.max() < len(rule_set.items)
            if are_in_set and path._count([like, why.item_id]) >= rule_set.minimums[ranks].min():
                return path._replace(left=[like])
        return path._replace(lacks_reason=True)

    @property
    def rule(self) -> tuple[list[Id], Id] | None:
        """Its two sides, as `Excerpt.choose` takes them."""
        return None if self.left is None else (self.left, self.why.item_id)

    @property
    def item_ids(self) -> list[Id]:
        """The items that a picture of it needs."""
        return [self.why.item_id, *(self.left or ())]

    def _count(self, item_ids: list[Id]) -> int:
        """How many of the rule set's transactions hold all of these."""
        items = np.array([self.why.profile.ratings.item_index(item_id) for item_id in item_ids])
        source = self.rule_set.source
        counted = RuleSet.of_items(source, items, np.zeros_like(items), self.rule_set.rows)
        return int(counted.count(np.arange(len(items))[None])[0])

    def clause(self, words: Words) -> str:
        """What follows "Among the 30 viewers most like you,". `words` are those of the transactions."""
        name = title(self.why.label)
        if self.left is None:
            return f"too few {words.liked} {name} for a path to lead to it"
        both = self._count(self.item_ids)
        liked = wording.liked_by(words, both)
        if not self.left:
            return f"{name} wins on popularity: {both:,} {liked} it, and no rule beats that"
        ratings = self.why.profile.ratings
        start = wording.titles(ratings, map(ratings.item_index, self.left))
        return f"{both:,} of the {self._count(self.left):,} {words.who} {words.liked} {start} also {liked} {name}"

    @property
    def why_not_the_reason(self) -> str:
        """A sentence on why the reason's rule is not the path, if that needs saying."""
        if not self.lacks_reason:
            return ""
        both = self._count([self.why.named_likes[0], self.why.item_id])
        return f"That rule is too rare for the thresholds here ({both:,} of {self.rule_set.size:,})."
