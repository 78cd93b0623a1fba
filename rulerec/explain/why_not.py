"""Why an item is not on someone's list."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats
from rulerec.core.messages import Message, Setting
from rulerec.core.ranking import TIE_SCALE, top_positive
from rulerec.core.wording import capitalized, percent, title
from rulerec.data.profile import Profile
from rulerec.data.words import Words
from rulerec.explain import wording
from rulerec.explain.answer import AboutItem, item_columns

Cause = Literal[
    "listed",  # it is on the list
    "rated",
    "taken_back",
    "fee",  # postage or a fee, which no list holds
    "stopped",  # it no longer sells
    "blocked",  # by a business rule
    "outranked",  # it has a score, and others have more
    "no_neighbors",
    "nobody_likes",  # none of the people consulted
    "below_support",
    "missing_likes",  # rules lead to it, but from likes that the user lacks
    "counted_against",  # what speaks against it outweighs what speaks for it
    "no_evidence",
]


class Obstacle(NamedTuple):
    """A cause, in whole sentences that call the item "it" and the user "you", and the numbers in them."""

    cause: Cause
    reason: str
    numbers: Mapping[str, Any] = {}


class MissingLike(NamedTuple):
    """A like that the user lacks, and the counts of the rule that leads from it to the item."""

    item: int
    together: int  # people who like both
    antecedent_count: int


@dataclass(frozen=True, eq=False, repr=False)
class WhyNot(AboutItem):
    """What keeps an item off someone's list. `model.why_not` gives one.

    Attributes
    ----------
    cause : str
        A word for programs, such as "outranked" or "below_support".
    reason : str
        The cause in sentences.
    numbers : dict
        The numbers in those sentences.

    Examples
    --------
    >>> answer = rr.GlobalRules(rr.Apriori(0.5)).fit(rr.load_sample("toy")).why_not("User1", "Item6")
    >>> answer.cause, answer.numbers["short"]
    ('below_support', 1)
    """

    cause: Cause
    reason: str
    numbers: dict[str, Any]
    missing: Sequence[MissingLike] = ()

    @property
    def needs(self) -> pd.DataFrame:
        """Likes the user lacks whose rules would score it higher: item_id, title, count, antecedent_count."""
        items, counts, antecedent_counts = np.array(self.missing, np.int64).reshape(-1, 3).T
        columns = item_columns(self.profile.ratings, items)
        return pd.DataFrame({**columns, "count": counts, "antecedent_count": antecedent_counts})

    def __str__(self) -> str:
        return f"{self.label}: {self.reason}"

    def __repr__(self) -> str:
        return f"<WhyNot, {self.cause}: {self}>"


def seen(profile: Profile, item: int) -> Obstacle:
    """The item is rated already, or was taken back."""
    if item in profile.taken_back:
        return Obstacle("taken_back", "You took it back, so it is not offered to you again.")
    words, place = profile.ratings.words, int(np.searchsorted(profile.items, item))
    rating, liked = float(profile.values[place]), bool(profile.is_like[place])
    if profile.ratings.kind == "ratings":
        done = f"You already rated it {rating:g}"
    else:
        done = (
            f"{capitalized(wording.you_liked(words))} it already" if liked else "You already turned it down"
        )
    reason = f"{done}, and only {words.items} that are new to you are listed here."
    return Obstacle("rated", reason, {"rating": rating, "liked": liked})


def blocked(names: list[str], score: float) -> Obstacle:
    """The named business rules keep out an item that has this score without them."""
    reason = f"It is kept off the list by {wording.business_rules(names)}."
    return Obstacle("blocked", reason, {"rules": names, "unsteered_score": score})


def rank_of(scores: Floats, item: int) -> int | None:
    """The item's place in a list of any length; None without a score above 0."""
    keys = np.rint(scores * TIE_SCALE)
    ahead = np.count_nonzero(keys[:item] >= keys[item]) + np.count_nonzero(keys[item:] > keys[item])
    return int(ahead) + 1 if keys[item] > 0 else None


def ranked(scores: Floats, item: int, n: int) -> Obstacle | None:
    """Where a score above 0 puts the item."""
    rank = rank_of(scores, item)
    if rank is None:
        return None
    numbers = {"rank": rank, "score": float(scores[item])}
    if rank <= n:
        return Obstacle("listed", f"It is on your list, at rank {rank:,}.", numbers)
    last = top_positive(scores, n)[-1]
    gap = round(float(scores[last] - scores[item]), 12)
    if gap:
        share = percent(scores[item], scores[last])
        reason = f"It is at rank {rank:,}, with {share} of the score that it takes to be in your top {n:,}."
    else:
        reason = f"It is at rank {rank:,}. It ties with the last one in your top {n:,}, and ties go by id."
    return Obstacle("outranked", reason, numbers | {"needed": float(scores[last]), "gap": gap})


def no_neighbors(profile: Profile, similarity: str) -> Obstacle:
    """Nobody has a similarity above 0. If some share a like all the same, the measure is the cause."""
    fans_of_likes = np.unique(profile.ratings.fans[profile.liked].indices)
    sharing = int(np.count_nonzero(fans_of_likes != profile.user))
    if not sharing:
        return Obstacle(
            "no_neighbors", "Nobody has a like in common with you yet, so there is no one to ask."
        )
    words = profile.ratings.words
    blind_spot = {
        "pearson": "Pearson’s measure needs more in common than chance gives, and cannot compare "
        f"anyone who has every {words.item}",
        "corated": "this measure needs several ratings in common, and ones that vary",
        "shared": "they have nothing that is new to you",
    }
    reason = Message(
        f"{words.count_users(sharing)} {'has' if sharing == 1 else 'have'} something in common with you, but none "
        f"counts as a neighbor: {blind_spot.get(similarity, 'the measure rules them out')}. With ",
        Setting("similarity", "cosine"),
        " they do.",
    )
    return Obstacle("no_neighbors", reason, {"sharing": sharing})


def nobody_likes(people: int, who: str, words: Words) -> Obstacle:
    """`who` follows "customers", as in "most like you"."""
    subject = f"None of the {words.count_users(people)}" if people > 1 else f"Not even the one {words.user}"
    return Obstacle("nobody_likes", f"{subject} {who} {words.one_liked} it.", {"people": people})


def below_support(count: int, minimum: int, people: int, where: str, words: Words) -> Obstacle:
    """`where` opens the sentence, as in "Among everyone"."""
    reason = (
        f"Too few {words.liked} it to make a rule. {where}, {count:,} of {words.count_users(people)} "
        f"{wording.liked_by(words, count)} it, and it takes {minimum:,}: {minimum - count:,} short."
    )
    return _too_few(reason, count, minimum, people)


def too_few_witnesses(left: str, count: int, minimum: int, people: int, words: Words) -> Obstacle:
    """A weighted rule leads to the item from the one labelled `left`, and too few neighbors like both."""
    reason = (
        f"A rule leads to it from {title(left)}, but too few of those most {wording.like_you(words)} "
        f"bear it out: {count:,} of {people:,} {wording.liked_by(words, count)} both, and it takes {minimum:,}."
    )
    return _too_few(reason, count, minimum, people)


def _too_few(reason: str, count: int, minimum: int, people: int) -> Obstacle:
    numbers = {"count": count, "minimum": minimum, "short": minimum - count, "people": people}
    return Obstacle("below_support", reason, numbers)


def missing_likes(profile: Profile, missing: Sequence[MissingLike]) -> Obstacle:
    """Rules lead to the item, and none of them fires."""
    likes = profile.ratings.words.likes
    reason = f"Rules lead to it, but only from {likes} you lack. One starts from {_rule(profile, missing[0])}"
    return Obstacle("missing_likes", reason, {"likes": len(missing)})


def further(profile: Profile, lowering: list[str], missing: Sequence[MissingLike]) -> str:
    """What else there is to say of an item that is outranked."""
    lowered = f" It is lowered by {wording.business_rules(lowering)}." if lowering else ""
    unused = f" A rule that would help starts from {_rule(profile, missing[0])}" if missing else ""
    return lowered + unused


def _rule(profile: Profile, like: MissingLike) -> str:
    words = profile.ratings.words
    holders = f"{like.together:,} of {like.antecedent_count:,} {words.who} {words.liked} that"
    label = profile.ratings.labels[like.item]
    return f"{label}: {holders} also {wording.liked_by(words, like.together)} this."


def from_terms(terms: list[float], likes: int) -> Obstacle:
    """What any model's terms show about a score of 0 or less. `likes` counts the item's fans."""
    if not likes:
        return Obstacle("nobody_likes", "Nobody in the data likes it.")
    in_favor = sum(term for term in terms if term > 0)
    against = -sum(term for term in terms if term < 0)
    if not against:
        return Obstacle("no_evidence", "Nothing that is known about you speaks for it.")
    reason = (
        "What counts against it cancels all that counts for it."
        if in_favor
        else "Nothing counts for it, and some things count against it."
    )
    return Obstacle("counted_against", reason, {"in_favor": in_favor, "against": against})
