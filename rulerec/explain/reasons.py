"""The reason for an item: one short sentence on what carries its score, and then the counts behind that.

A like is named only where it matters to the score and its rule is no chance. Otherwise the reason is the people
most like this person, and the taste that they share. The counts are among those people or among everyone, and
never around somebody else.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.wording import listing, shortened, title
from rulerec.discover.chance import Chance
from rulerec.explain import counts, sentences, wording
from rulerec.explain.counts import Circle
from rulerec.explain.shared_taste import FavoredKinds, shared_likes
from rulerec.explain.terms import Business, Demand, Draw, Repeat, ScoreParts, Term
from rulerec.mining.rule_counts import FEWEST_PEOPLE
from rulerec.mining.significance import SIGNIFICANCE

LEAST_SHARE = 0.08  # of the score, that a like must give to be named as its cause

_LEAST_AS_TASTE = 0.05  # and to be named as a shared taste
_LEAST_SECOND = 0.5  # of what the first gives, that a second like must give
_RECENT = 5  # a like is called recent while no more ratings than this have followed it
_HABIT = 3  # orders from which a repeat is a habit
_POPULAR = 0.1  # an item is called popular in a group once this share of it likes the item
_LEAST_LIFT = 1.1  # a share is above the usual once it is this many times the share among everyone
_SURE = 1.645  # and so many standard errors above it, which chance gives one time in twenty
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


def for_items(
    circle: Circle, items: Ints, parts: ScoreParts, totals: Floats, by_hand: Sequence[Sequence[Business]]
) -> list[Reason]:
    """The reason for each of some items.

    `parts` and `totals` are the model's scores of them, and `by_hand` is what business rules add to each.
    """
    writer = _Writer(circle, items, parts, totals)
    return [
        _steered(writer.reason(place), float(totals[place]), terms) if terms else writer.reason(place)
        for place, terms in enumerate(by_hand)
    ]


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


@dataclass(eq=False)
class _Writer:
    """Words the scores of one list. What takes counting is done once for all its items, and only if one needs it.

    A `place` is an item's place in `items`.
    """

    circle: Circle
    items: Ints
    parts: ScoreParts
    totals: Floats

    def __post_init__(self) -> None:
        self.profile = self.circle.profile
        self.ratings = self.profile.ratings
        self.words = self.ratings.words
        self.you_liked = wording.you_liked(self.words)
        self.by_like = self.parts.by_rating[self.profile.is_like]
        self.from_rules = self.parts.by_rating.sum(axis=0).tolist()

    def reason(self, place: int) -> Reason:
        """Lead with what carries the score: earlier orders, demand, a like, or the people who like the item."""
        if self.totals[place] <= 0:
            return self._against(place)
        demand = None
        for term in self.parts.others[place]:
            if isinstance(term, Draw):
                return Reason(sentences.DRAWN, opening="Something different.")
            if isinstance(term, Repeat) and term.contribution > 0:
                return self._bought_before(place, term)
            if isinstance(term, Demand) and term.contribution > 0:
                demand = term

        base = self._base(place)
        if demand and demand.contribution >= max(self.from_rules[place], base):
            return self._in_demand(place, demand)
        if base > self.from_rules[place]:
            return self._popular_nearby(place) or self._from_likes(place) or self._common(place, demand)
        return self._from_likes(place) or self._popular_nearby(place) or self._common(place, demand)

    def _base(self, place: int) -> float:
        """What an item's base rates and the neighbors' votes add."""
        return 0.0 if self.parts.base is None else self.parts.base[place]

    def _against(self, place: int) -> Reason:
        by_rating = self.parts.by_rating[:, place]
        if by_rating.min(initial=0) < 0:
            worst = by_rating.argmin()
            done = wording.you_did(self.words, self.profile.is_like[worst])
            rated = title(self.ratings.labels[self.profile.items[worst]])
            return Reason(f"On balance the rules count against it, most of all because {done} {rated}.")
        if self.totals[place] < 0:
            return Reason(f"On balance, the {self.words.users} most like you rate it below their average.")
        return Reason("Nothing in the data speaks for it.")

    # Likes

    @cached_property
    def _sound_likes(self) -> list[list[_SoundLike]]:
        """For each item, the likes that give enough of its score by a rule that is no chance. The largest first."""
        least = np.where(self.totals > 0, _LEAST_AS_TASTE * self.totals, np.inf)
        rows, places = np.nonzero(self.by_like >= least)
        found: list[list[_SoundLike]] = [[] for _ in self.items]
        if not len(rows):
            return found
        likes = self.profile.liked[rows]
        tests = Chance.of(self.ratings).pairs(likes, self.items[places])
        columns = self.by_like[rows, places], likes, tests.count, tests.p_adjusted <= SIGNIFICANCE
        holds = tests.holds
        for place, *fields in zip(*(column[holds].tolist() for column in (places, *columns)), strict=True):
            found[place].append(_SoundLike(*fields))
        for sound in found:
            sound.sort(reverse=True)
        return found

    def _causes(self, place: int) -> list[_SoundLike]:
        least = LEAST_SHARE * self.totals[place]
        return [each for each in self._sound_likes[place] if each.gives >= least]

    def _from_likes(self, place: int) -> Reason | None:
        sound = self._causes(place)
        if not sound:
            return None
        ratings, first = self.ratings, sound[0]
        # A second like adds little, so it must not add a doubt.
        has_second = len(sound) > 1 and sound[1].is_solid and sound[1].gives >= _LEAST_SECOND * first.gives
        gives, likes, *_ = zip(*sound[: 1 + has_second], strict=True)
        labels = [ratings.labels[like] for like in likes]
        is_recent = self.parts.favors_recent and self._recent_likes.issuperset(likes)
        opening = f"Because you recently {self.words.liked}" if is_recent else f"Because {self.you_liked}"
        others = ", among others" if sum(gives) < self.from_rules[place] / 2 else ""
        lead = f"{opening} {' and '.join(map(title, labels))}{others}."

        quote = counts.pair(ratings, first.like, self.items[place], first.gives, first.together)
        detail = sentences.rule(ratings, quote, _second_mention(labels) if has_second else "that")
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

    def _and_a_like(self, place: int, reason: Reason) -> Reason:
        """A reason about time, with the like that helps most."""
        causes = self._causes(place)
        if not causes:
            return reason
        like_id = self.ratings.item_ids[causes[0].like]
        also = f"It also goes with {title(self.ratings.label(like_id))}, which {self.you_liked}."
        return reason._replace(detail=f"{reason.detail} {also}".lstrip(), likes=(like_id,))

    # Time

    def _bought_before(self, place: int, repeat: Repeat) -> Reason:
        is_habit = repeat.count >= _HABIT
        lead = "One of your regulars." if is_habit else f"You {self.words.liked} it before."
        detail = sentences.repeat(self.words, repeat) if repeat.orders > 1 else ""
        return self._and_a_like(place, Reason(lead, detail, repeat, opening=lead))

    def _in_demand(self, place: int, demand: Demand) -> Reason:
        is_thin = demand.recent < FEWEST_PEOPLE
        is_rising = demand.recent * demand.ever_total >= _LEAST_LIFT * demand.ever * demand.recent_total
        lead = (
            "Others chose it lately." if is_thin else "In demand now." if is_rising else "In steady demand."
        )
        detail = sentences.demand(self.words, demand)
        return self._and_a_like(place, Reason(lead, detail, demand, thin=is_thin, opening=lead))

    # People

    @cached_property
    def _is_fan(self) -> Flags:
        """Neighbors × items."""
        return counts.entries_at(self.ratings.likes, self.circle.neighbors[0], self.items)

    def _fans_nearby(self, place: int, size: int) -> Ints:
        """Those of the nearest neighbors who like an item."""
        return self.circle.neighbors[0][:size][self._is_fan[:size, place]]

    @cached_property
    def _favored_kinds(self) -> tuple[FavoredKinds, set[int]]:
        """Everyone's, and this person's."""
        favored = FavoredKinds.of(self.ratings)
        return favored, favored.of_person(self.profile)

    def _shared_taste(self, place: int, fans: Ints) -> list[str]:
        """It must bear on the item: it is one of the item's own kinds, or a like whose rule is no chance."""
        favored, own = self._favored_kinds
        kinds = favored.shared(own, fans, self.items[place])
        if kinds or self._base(place) > self.from_rules[place]:  # then no like should seem to carry the score
            return kinds
        likes = [each.like for each in self._sound_likes[place]]
        return shared_likes(self.ratings, np.array(likes), fans) if likes else []

    def _popular_nearby(self, place: int) -> Reason | None:
        """If the item is clearly more common among the neighbors than usual: they, and what makes them neighbors."""
        ratings, words, item = self.ratings, self.words, self.items[place]
        usual = int(ratings.like_counts[item]) / ratings.n_users
        for size in self.circle.filled_sizes:
            fans = self._fans_nearby(place, size)
            if not _is_above_usual(len(fans), size, usual):
                continue
            how = "Popular with" if len(fans) >= _POPULAR * size else "More common among"
            quote = counts.nearby(self.profile.user_id, len(fans), size)
            lead = opening = f"{how} {words.users} {wording.like_you(words)}."
            if tastes := self._shared_taste(place, fans):
                sharing = "who share your taste for" if words.are_people else "that, like yours, hold"
                opening = f"{how} {words.users} {sharing}"
                lead = f"{opening} {' and '.join(map(title, tastes))}."
            return Reason(lead, sentences.share(ratings, item, quote), quote, opening=opening, labels=tastes)
        return None

    def _common(self, place: int, demand: Demand | None) -> Reason:
        """Where neither a like nor the neighbors set the item apart."""
        ratings, words, item = self.ratings, self.words, self.items[place]
        if (
            demand
            and demand.recent >= FEWEST_PEOPLE
            and demand.contribution >= LEAST_SHARE * self.totals[place]
        ):
            return self._in_demand(place, demand)
        quote = counts.overall(ratings, item)
        size = max(self.circle.filled_sizes, default=0)
        if quote.count >= max(_POPULAR * quote.people, FEWEST_PEOPLE):
            # Beside neighbors, "popular" would be taken to mean popular with them.
            lead = "Popular with everyone." if words.are_people and not size else "A common choice."
        elif size and (fans := len(self._fans_nearby(place, size))):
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
