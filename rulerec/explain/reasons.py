"""The reason for an item: one short sentence on what carries its score, and then the counts behind that.

A like is named only where it matters to the score and its rule is no chance. Otherwise the reason is the people
most like this person, and the taste that they share. The counts are among those people or among everyone, and
never around somebody else.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.wording import listing, shortened, title
from rulerec.data.profile import Profile
from rulerec.discover.chance import Chance
from rulerec.explain import counts, sentences, wording
from rulerec.explain.counts import OwnNeighbors
from rulerec.explain.shared_taste import FavoredKinds, shared_likes
from rulerec.explain.terms import Business, Demand, Draw, Repeat, ScoreParts, Term
from rulerec.mining.rule_counts import FEWEST_PEOPLE
from rulerec.mining.significance import SIGNIFICANCE

LEAST_SHARE = 0.08  # of the score, that a like must give to be named as its cause

_LEAST_AS_TASTE = 0.05  # and to be named as a shared taste
_NAMED = 2  # likes
_LEAST_SECOND = 0.5  # of what the first gives, that a second like must give
_RECENT = 5  # a like is called recent while no more ratings than this have followed it
_HABIT = 3  # orders from which a repeat is a habit
_POPULAR = 0.1  # an item is called popular in a group once this share of it likes the item
_LEAST_LIFT = 1.1  # a share is above the usual once it is this many times the share among everyone
_SURE = 1.645  # and so many standard errors above it, which chance gives one time in twenty
_LONGEST_PAIR = 64  # characters of two titles that are named together
_LONGEST_FOR_CUSTOMER = 89  # characters


class Reason(NamedTuple):
    """Why an item is listed."""

    lead: str  # one short sentence
    detail: str = ""  # the counts behind it
    quote: Term | None = None  # those counts
    likes: tuple[Id, ...] = ()  # those that it gives as causes
    thin: bool = False  # whether the counts are of a mere handful
    # What the customer is told: an opening, and the labels that it ends on. Without labels it is a whole sentence.
    opening: str = ""
    labels: Sequence[str] = ()

    @property
    def text(self) -> str:
        """The lead and the detail."""
        return f"{self.lead} {self.detail}" if self.detail else self.lead

    @property
    def for_customer(self) -> str:
        """A short sentence without counts, years or business rules. Empty if nothing speaks for the item."""
        if not self.labels:
            return self.opening
        names = list(dict.fromkeys(title(shortened(label)) for label in self.labels))
        for sentence in (f"{self.opening} {listing(names)}.", f"{self.opening} {names[0]}."):
            if len(sentence) <= _LONGEST_FOR_CUSTOMER:
                return sentence
        return f"{self.opening} {shortened(self.labels[0])}"[: _LONGEST_FOR_CUSTOMER - 1].rstrip() + "…"


def finish(drafts: Sequence[Draft]) -> Iterator[Reason]:
    """The reasons of some lists on the same data, one list after the other."""
    if not drafts:
        return
    sound_likes = _sound_likes(drafts)
    for draft in drafts:
        for place in range(len(draft.items)):
            yield draft.reason(place, next(sound_likes))


def _sound_likes(drafts: Sequence[Draft]) -> Iterator[list[_SoundLike]]:
    """For each item of each draft, the two largest of its likes whose rule is no chance.

    All pairs are tested in one go, which takes a fraction of the time.
    """
    ratings = drafts[0].ratings
    likes, items, gives = map(np.concatenate, zip(*(draft.pairs for draft in drafts), strict=True))
    starts = np.cumsum([0, *(len(draft.items) for draft in drafts)])
    places = np.concatenate([draft.places + start for draft, start in zip(drafts, starts, strict=False)])
    if not len(likes):
        yield from ([] for _ in range(starts[-1]))
        return

    distinct, of_pair = np.unique(likes.astype(np.int64) * ratings.n_items + items, return_inverse=True)
    tests = Chance.of(ratings).pairs(*np.divmod(distinct, ratings.n_items))
    order = np.lexsort((-gives, places))
    order = order[tests.holds[of_pair[order]]]
    columns = gives, likes, tests.count[of_pair], tests.p_adjusted[of_pair] <= SIGNIFICANCE
    rows = list(zip(*(column[order].tolist() for column in columns), strict=True))
    for first, end in pairwise(np.searchsorted(places[order], np.arange(starts[-1] + 1)).tolist()):
        yield [_SoundLike(*row) for row in rows[first:end][:_NAMED]]


def _steered(reason: Reason, total: float, by_hand: Sequence[Business]) -> Reason:
    """The reason from the data, with what business rules make of it."""
    added = sum(term.contribution for term in by_hand)
    raising = [term.name for term in by_hand if term.contribution > 0]
    lowering = [term.name for term in by_hand if term.contribution < 0]
    if lowering and total + added <= 1e-9 * total:
        return Reason(f"Kept off the list by {wording.business_rules(lowering)}.")
    if added > max(total, 0):
        besides = "more than by the data" if total > 0 else "not by the data"
        lead = f"Put forward by {wording.business_rules(raising)}, {besides}."
        return Reason(lead, opening="Our pick for you.")
    steered = [f"raised by {wording.business_rules(raising)}"] if raising else []
    steered += [f"lowered by {wording.business_rules(lowering)}"] if lowering else []
    return reason._replace(detail=f"{reason.detail} It is {listing(steered)}.".lstrip())


class _SoundLike(NamedTuple):
    """A like that may be named."""

    gives: float
    like: int
    together: int  # the people who like both it and the item
    is_solid: bool  # or else only likely


class Draft:
    """All that the reasons of one list need, short of the test of its likes. `finish` turns it into them.

    `parts` and `totals` are the model's scores of the items, and `by_hand` is what business rules add to each.
    A `place` is an item's place in `items`.
    """

    def __init__(
        self,
        profile: Profile,
        neighbors: OwnNeighbors,
        items: Ints,
        parts: ScoreParts,
        totals: Floats,
        by_hand: Sequence[Sequence[Business]],
    ) -> None:
        self.profile = profile
        self.ratings = profile.ratings
        self.words = profile.ratings.words
        self.neighbors, self.sizes = neighbors.users, neighbors.sizes
        self.items: list[int] = items.tolist()
        self.totals: list[float] = totals.tolist()
        self.favors_recent = parts.favors_recent
        # Most are empty, and as tuples those cost the garbage collector nothing.
        self.by_hand, self.others = tuple(map(tuple, by_hand)), tuple(map(tuple, parts.others))
        self.from_rules: list[float] = parts.by_rating.sum(axis=0).tolist()
        self.from_base: list[float] = [0.0] * len(items) if parts.base is None else parts.base.tolist()
        # Of the table by rating, which can be large, only what may be named is kept.
        rows, self.places = np.nonzero(
            parts.by_rating >= np.where(totals > 0, _LEAST_AS_TASTE * totals, np.inf)
        )
        is_like = profile.is_like[rows]
        rows, self.places = rows[is_like], self.places[is_like]
        self.pairs = profile.items[rows], items[self.places], parts.by_rating[rows, self.places]
        self.against = {
            place: self._against(total, parts.by_rating[:, place])
            for place, total in enumerate(self.totals)
            if total <= 0
        }

    def reason(self, place: int, sound: list[_SoundLike]) -> Reason:
        """An item's reason, given the two largest of its likes whose rule is no chance."""
        reason = self.against.get(place) or self._from_data(place, sound)
        return _steered(reason, self.totals[place], self.by_hand[place]) if self.by_hand[place] else reason

    def _from_data(self, place: int, sound: list[_SoundLike]) -> Reason:
        """Lead with what carries the score: earlier orders, demand, a like, or the people who like the item."""
        item, total = self.items[place], self.totals[place]
        from_rules, from_base = self.from_rules[place], self.from_base[place]
        causes = [each for each in sound if each.gives >= LEAST_SHARE * total]
        demand = None
        for term in self.others[place]:
            if isinstance(term, Draw):
                return Reason(sentences.DRAWN, opening="Something different.")
            if isinstance(term, Repeat) and term.contribution > 0:
                return self._and_a_like(self._bought_before(term), causes)
            if isinstance(term, Demand) and term.contribution > 0:
                demand = term

        if demand and demand.contribution >= max(from_rules, from_base):
            return self._and_a_like(self._in_demand(demand), causes)
        if causes and from_rules >= from_base:
            return self._from_likes(item, causes, from_rules)
        # Where a base rate carries the score, no like should seem to.
        if popular := self._popular_nearby(item, sound if from_rules >= from_base else []):
            return popular
        if causes:
            return self._from_likes(item, causes, from_rules)
        if demand and demand.recent >= FEWEST_PEOPLE and demand.contribution >= LEAST_SHARE * total:
            return self._in_demand(demand)
        return self._common(item)

    def _against(self, total: float, by_rating: Floats) -> Reason:
        """For a score of 0 or less."""
        if by_rating.min(initial=0) < 0:
            worst = by_rating.argmin()
            done = wording.you_did(self.words, self.profile.is_like[worst])
            rated = title(self.ratings.labels[self.profile.items[worst]])
            return Reason(f"On balance the rules count against it, most of all because {done} {rated}.")
        if total < 0:
            return Reason(f"On balance, the {self.words.users} most like you rate it below their average.")
        return Reason("Nothing in the data speaks for it.")

    # Likes

    def _from_likes(self, item: int, causes: list[_SoundLike], from_rules: float) -> Reason:
        ratings, first = self.ratings, causes[0]
        second = causes[-1]
        labels = [ratings.labels[each.like] for each in causes]
        # A second like adds little, so it must add neither doubt nor length.
        is_worth_it = second.is_solid and second.gives >= _LEAST_SECOND * first.gives
        if not is_worth_it or sum(map(len, labels)) > _LONGEST_PAIR:
            causes, labels = causes[:1], labels[:1]
        gives, likes, *_ = zip(*causes, strict=True)
        is_recent = self.favors_recent and self._recent_likes.issuperset(likes)
        opening = (
            f"Because {f'you recently {self.words.liked}' if is_recent else wording.you_liked(self.words)}"
        )
        others = ", among others" if sum(gives) < from_rules / 2 else ""
        lead = f"{opening} {' and '.join(map(title, labels))}{others}."

        quote = counts.pair(ratings, first.like, item, first.gives, first.together)
        detail = sentences.rule(ratings, quote, _second_mention(labels) if len(labels) > 1 else "that")
        like_ids = tuple(map(ratings.item_ids.__getitem__, likes))
        return Reason(lead, detail, quote, like_ids, opening=opening, labels=labels)

    @cached_property
    def _recent_likes(self) -> set[int]:
        profile = self.profile
        if profile.times is None or len(profile.items) <= 2 * _RECENT:
            return set()
        is_recent = counts.count_later(profile.times) <= _RECENT
        # Ratings of one moment, such as a visitor's picks, are none more recent than the others.
        return set() if is_recent.all() else set(profile.items[is_recent].tolist())

    def _and_a_like(self, reason: Reason, causes: list[_SoundLike]) -> Reason:
        """A reason about time, with the like that helps most."""
        if not causes:
            return reason
        like_id = self.ratings.item_ids[causes[0].like]
        also = (
            f"It also goes with {title(self.ratings.label(like_id))}, which {wording.you_liked(self.words)}."
        )
        return reason._replace(detail=f"{reason.detail} {also}".lstrip(), likes=(like_id,))

    # Time

    def _bought_before(self, repeat: Repeat) -> Reason:
        is_habit = repeat.count >= _HABIT
        lead = "One of your regulars." if is_habit else f"You {self.words.liked} it before."
        detail = sentences.repeat(self.words, repeat) if repeat.orders > 1 else ""
        return Reason(lead, detail, repeat, opening=lead)

    def _in_demand(self, demand: Demand) -> Reason:
        is_thin = demand.recent < FEWEST_PEOPLE
        is_rising = demand.recent * demand.ever_total >= _LEAST_LIFT * demand.ever * demand.recent_total
        lead = (
            "Others chose it lately." if is_thin else "In demand now." if is_rising else "In steady demand."
        )
        detail = sentences.demand(self.words, demand)
        return Reason(lead, detail, demand, thin=is_thin, opening=lead)

    # People

    def _fans_nearby(self, item: int, size: int) -> Ints:
        """Those of the nearest neighbors who like an item."""
        nearest = self.neighbors[:size]
        return nearest[counts.are_fans(self.ratings, nearest, item)]

    @cached_property
    def _favored_kinds(self) -> tuple[FavoredKinds, set[int]]:
        """Everyone's, and this person's."""
        favored = FavoredKinds.of(self.ratings)
        return favored, favored.of_person(self.profile)

    def _shared_taste(self, item: int, fans: Ints, sound: list[_SoundLike]) -> list[str]:
        """It must bear on the item: it is one of the item's own kinds, or a like whose rule is no chance."""
        favored, own = self._favored_kinds
        kinds = favored.shared(own, fans, item) if own else []
        return kinds or shared_likes(self.ratings, [each.like for each in sound], fans)

    def _popular_nearby(self, item: int, sound: list[_SoundLike]) -> Reason | None:
        """If the item is clearly more common among the neighbors than usual: they, and what makes them neighbors."""
        ratings, words = self.ratings, self.words
        usual = int(ratings.like_counts[item]) / ratings.n_users
        for size in self.sizes:
            fans = self._fans_nearby(item, size)
            if not _is_above_usual(len(fans), size, usual):
                continue
            often, sometimes = (
                ("Popular with", "Chosen by") if words.are_people else ("Common in", "Found in")
            )
            how = often if len(fans) >= _POPULAR * size else sometimes
            quote = counts.nearby(self.profile.user_id, len(fans), size)
            lead = opening = f"{how} {words.users} {wording.like_you(words)}."
            if tastes := self._shared_taste(item, fans, sound):
                tastes = tastes if sum(map(len, tastes)) <= _LONGEST_PAIR else tastes[:1]
                sharing = "who share your taste for" if words.are_people else "that, like yours, hold"
                opening = f"{how} {words.users} {sharing}"
                lead = f"{opening} {' and '.join(map(title, tastes))}."
            return Reason(lead, sentences.share(ratings, item, quote), quote, opening=opening, labels=tastes)
        return None

    def _common(self, item: int) -> Reason:
        """Where neither a like nor the neighbors set the item apart."""
        ratings, words = self.ratings, self.words
        quote = counts.overall(ratings, item)
        size = max(self.sizes, default=0)
        if quote.count >= max(_POPULAR * quote.people, FEWEST_PEOPLE):
            # Beside neighbors, "popular" would be taken to mean popular with them.
            lead = "Popular with everyone." if words.are_people and not size else "A common choice."
        elif size and (fans := len(self._fans_nearby(item, size))):
            quote = counts.nearby(self.profile.user_id, fans, size)
            lead = f"Some of the {words.users} most {wording.like_you(words)} {words.liked} it."
        else:
            lead = f"Other {words.users} {words.liked} it."
        detail = sentences.share(ratings, item, quote)
        return Reason(lead, detail, quote, thin=quote.count < FEWEST_PEOPLE, opening=lead)


def _is_above_usual(fans: int, people: int, usual: float) -> bool:
    """Whether more than a handful of some people like an item, and clearly more than of so many at random."""
    expected = usual * people
    return fans >= max(FEWEST_PEOPLE, _LEAST_LIFT * expected, expected + _SURE * sqrt(expected * (1 - usual)))


def _second_mention(labels: list[str]) -> str:
    """The first of two labels, without its year unless that is all that tells them apart."""
    first, second = map(shortened, labels)
    return title(labels[0] if first == second else first)
