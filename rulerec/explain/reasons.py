"""The reason for an item: what carries its score, and one comparison that can be defended.

- The counts are among the person's own neighbors or among everyone, never around somebody else.
- A like is named only if the item is clearly more common among its fans than usual. A dislike never is.
- What rests on a handful of people yields to what does not. It is called thin, as is a lead that
  chance could give.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import sqrt
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import listing, shortened
from rulerec.data.ids import in_order
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import counts, sentences, wording
from rulerec.explain.counts import Circle
from rulerec.explain.evidence import LEAST_LIFT, Row

_NAMED = 2  # likes that a reason names
_NEGLIGIBLE = 0.25  # a like that adds less than this share of what the strongest adds cannot lead
_RECENT = 5  # a like is called recent while no more ratings than this have followed it
_POPULAR = 0.1  # an item is called popular in a group once this share of it likes the item
_WORTH_A_WORD = 0.2  # a trend is mentioned beside the likes once it is this share of the score
_SURE = 1.645  # standard errors above the usual share, which chance gives one time in twenty
_THIN = " That is thin evidence."


class Reason(NamedTuple):
    """A few sentences, and the counts that they quote."""

    text: str
    quote: Row | None = None
    thin: bool = False


def for_item(circle: Circle, item: int, rows: list[Row], total: float, by_hand: list[Row]) -> Reason:
    """Word a score.

    Parameters
    ----------
    circle : Circle
        Whom it is for.
    item : int
        The item's position.
    rows : list of Row
        The model's terms. If `total` is above 0, those that may lead a reason are enough.
    total : float
        The model's score, before any business rule.
    by_hand : list of Row
        What each business rule adds to that.
    """
    if not by_hand:
        return _from_data(circle, item, rows, total)
    added = sum(row.contribution for row in by_hand)
    raising = [row.name for row in by_hand if row.contribution > 0]
    lowering = [row.name for row in by_hand if row.contribution < 0]
    if lowering and total + added <= 1e-9 * total:
        return Reason(f"Kept off the list by {wording.business_rules(lowering)}.")
    if added > max(total, 0):
        besides = "more than by the data" if total > 0 else "not by the data"
        return Reason(f"Put forward by {wording.business_rules(raising)}, {besides}.")
    steered = [f"raised by {wording.business_rules(raising)}"] if raising else []
    steered += [f"lowered by {wording.business_rules(lowering)}"] if lowering else []
    reason = _from_data(circle, item, rows, total)
    return reason._replace(text=f"{reason.text} It is {listing(steered)}.")


class _Parts(NamedTuple):
    """A score above 0, split by what it is owed to."""

    total: float
    likes: float
    base: float  # base rates, and neighbors' votes
    trend: Row | None

    @classmethod
    def of(cls, rows: list[Row], total: float) -> "_Parts":
        base = sum(row.contribution if row.kind == "vote" else row.base for row in rows)
        trend = next((row for row in rows if row.kind == "trend" and row.contribution > 0), None)
        return cls(total, total - base - (trend.contribution if trend else 0), base, trend)

    @property
    def likes_carry(self) -> bool:
        return self.likes > self.base


def _from_data(circle: Circle, item: int, rows: list[Row], total: float) -> Reason:
    """Lead with what carries the score: earlier orders, a trend, the person's likes, or how common the item is."""
    ratings = circle.profile.ratings
    if total <= 0:
        return _against(ratings, rows)
    for row in rows:
        if row.kind == "chance":
            return Reason(sentences.about(circle.profile, item, row))
        if row.kind == "repeat" and row.contribution > 0:
            helping = _leads(ratings, item, rows)[0] if row.contribution < total / 2 else []
            return _and_a_like(ratings, Reason(sentences.repeat(ratings.words, row), row), helping)

    parts = _Parts.of(rows, total)
    if parts.likes_carry or parts.trend:
        return (
            _from_rules(circle.profile, item, rows, parts)
            or _popular_nearby(circle, item)
            or _plain_share(circle, item)
        )
    return (
        _popular_nearby(circle, item)
        or _from_rules(circle.profile, item, rows, parts)
        or _plain_share(circle, item)
    )


def _from_rules(profile: Profile, item: int, rows: list[Row], parts: _Parts) -> Reason | None:
    """A reason that names likes or a trend, if there is one to defend."""
    ratings = profile.ratings
    leads, more = _leads(ratings, item, rows)
    if not parts.likes_carry:  # a like that is a side issue is only worth naming if it is sure
        leads = [lead for lead in leads if _is_sure(ratings, item, lead)]
    trend = parts.trend
    if trend and (not leads or trend.contribution >= parts.likes):
        in_demand = _quoting(trend, sentences.trend(ratings.words, trend), trend.is_thin)
        return _and_a_like(ratings, in_demand, leads)
    if not leads:
        return None

    # Where a model gives only its leading rows, the rest of the score shows that there are others.
    unnamed = parts.likes - sum(lead.contribution for lead in leads)
    more = more or (not parts.base and abs(unnamed) > 1e-9 * parts.total)
    deed = _deed(profile, leads, rows)
    names = " and ".join(wording.left_side(ratings, lead) for lead in leads)
    if parts.likes_carry:
        opening = f"Because {deed} {names}{', among others' if more else ''}."
    else:
        opening = f"It goes with {names}, which {deed}."
    reason = _with_comparison(ratings, item, opening, leads)
    if trend and trend.contribution >= _WORTH_A_WORD * parts.total and not trend.is_thin:
        return reason._replace(text=f"{reason.text} It is in demand now, too.")
    return reason


def _against(ratings: Ratings, rows: list[Row]) -> Reason:
    """For a score of 0 or less."""
    worst = min(rows, key=lambda row: row.contribution, default=None)
    if worst is None or worst.contribution >= 0:
        return Reason("Nothing in the data speaks for it.")
    if not worst.antecedents:
        return Reason(f"On balance, the {ratings.words.users} most like you rate it below their average.")
    return Reason(
        f"On balance the rules count against it, most of all because {wording.because(ratings, worst)}."
    )


def _leads(ratings: Ratings, item: int, rows: list[Row]) -> tuple[list[Row], bool]:
    """The one or two rules to name, counted among everyone, and whether other likes add something too."""
    rules = [
        row for row in rows if row.antecedents and row.relation == "liked" and row.contribution > row.base
    ]
    solid: list[Row] = []
    thin: list[Row] = []
    strongest = 0.0  # of the rules that rest on more than a handful
    for rule in _among_everyone(ratings, item, rules):
        if not rule.is_thin:
            strongest = max(strongest, rule.contribution - rule.base)
        if not solid and rule.contribution - rule.base < _NEGLIGIBLE * strongest:
            return [], True  # what carries the item is no better than usual, and the rest is beside the point
        if rule.beats_usual:
            (thin if rule.is_thin else solid).append(rule)
        if len(solid) == _NAMED:
            break
    leads = solid or thin[:_NAMED]
    helping = frozenset().union(*[rule.antecedents for rule in rules])
    return leads, len(helping) > sum(len(lead.antecedents) for lead in leads)


def _among_everyone(ratings: Ratings, item: int, rules: list[Row]) -> Iterable[Row]:
    """The rules with counts among everyone, those that add most first."""
    if all(rule.scope == "everyone" and len(rule.antecedents) == 1 for rule in rules):
        return sorted(rules, key=lambda rule: rule.base - rule.contribution)
    first = rules[0]
    stands_alone = len(rules) == 1 and first.scope == "everyone" and len(first.antecedents) <= _NAMED
    if stands_alone and first.beats_usual and not first.is_thin:
        return rules
    return _by_like(ratings, item, rules)


def _by_like(ratings: Ratings, item: int, rules: list[Row]) -> Iterator[Row]:
    """A rule for each like on the left of these, credited with its share of their uplift."""
    credits: dict[Id, float] = defaultdict(float)
    for rule in rules:
        for item_id in rule.antecedents:
            credits[item_id] += (rule.contribution - rule.base) / len(rule.antecedents)
    for item_id in sorted(in_order(credits), key=lambda item_id: -credits[item_id]):
        yield counts.pair(ratings, ratings.item_index(item_id), item, credits[item_id])


def _deed(profile: Profile, leads: list[Row], rows: list[Row]) -> str:
    """As in "you liked", or "you recently liked" where the model favors recent likes and these are such."""
    words = profile.ratings.words
    favors_recent = any(row.recency < 1 for row in rows) and len(profile.items) > 2 * _RECENT
    if favors_recent and all(counts.rated_since(profile, lead) <= _RECENT for lead in leads):
        return f"you recently {words.liked}"
    return wording.you_liked(words)


def _with_comparison(ratings: Ratings, item: int, opening: str, leads: list[Row]) -> Reason:
    """The opening, then the counts of the first of the rules that is sure, or else of the first."""
    sure = next((lead for lead in leads if _is_sure(ratings, item, lead)), None)
    quote = sure or leads[0]
    comparison = sentences.rule(ratings, quote, _second_mention(ratings, quote, leads))
    return _quoting(quote, f"{opening} {comparison}", thin=not sure)


def _second_mention(ratings: Ratings, quote: Row, leads: list[Row]) -> str:
    """What to call the quoted rule's left side, once the opening has named those of all leads."""
    if len(leads) == 1:
        return "that" if len(quote.antecedents) == 1 else "both"
    labels = [ratings.label(*lead.antecedents) for lead in leads]
    short = [shortened(label) for label in labels]
    told_apart = short if len(set(short)) == len(short) else labels
    return told_apart[leads.index(quote)]


def _and_a_like(ratings: Ratings, reason: Reason, leads: list[Row]) -> Reason:
    """A reason about time, and the like that helps most if that is solid."""
    if not leads or leads[0].is_thin:
        return reason
    like = wording.left_side(ratings, leads[0])
    besides = f"It also goes with {like}, which {wording.you_liked(ratings.words)}."
    return reason._replace(text=f"{reason.text} {besides}")


def _popular_nearby(circle: Circle, item: int) -> Reason | None:
    """If the item is clearly more common among the neighbors than usual: what makes them neighbors, and by how much."""
    ratings = circle.profile.ratings
    words = ratings.words
    row = next((row for row in circle.shares(item) if _is_sure(ratings, item, row)), None)
    if row is None:
        return None
    shared = wording.titles(ratings, circle.shared_taste(item, row.people, _NAMED))
    if not shared:
        alike = wording.like_you(words)
    elif ratings.has_users:
        alike = f"who share your taste for {shared}"
    else:
        alike = f"that, like yours, tend to hold {shared}"
    how = "Popular with" if row.count >= _POPULAR * row.people else "More common among"
    return Reason(f"{how} {words.users} {alike}. {sentences.share(ratings, item, row)}", row)


def _is_sure(ratings: Ratings, item: int, row: Row) -> bool:
    """Whether more than a handful of a row's people like the item, and clearly more than of so many at random."""
    usual = int(ratings.like_counts[item]) / ratings.n_users
    expected = usual * row.antecedent_count
    by_chance = _SURE * sqrt(expected * (1 - usual))
    return not row.is_thin and row.count >= max(LEAST_LIFT * expected, expected + by_chance)


def _plain_share(circle: Circle, item: int) -> Reason:
    """How common the item is, where neither a like nor the neighbors set it apart."""
    ratings = circle.profile.ratings
    overall, nearby = counts.overall(ratings, item), circle.shares(item)
    if overall.count >= _POPULAR * overall.people and not overall.is_thin:
        # Under a personal method, "popular" would be taken to mean popular with the neighbors.
        opening = "Popular with everyone." if ratings.has_users and not nearby else "A common choice."
        return Reason(f"{opening} {sentences.share(ratings, item, overall)}", overall)
    if not nearby:
        return _quoting(overall, sentences.share(ratings, item, overall), overall.is_thin)
    widest = nearby[-1]
    opening = "" if widest.count else "It comes from the rules of your neighbors’ neighbors. "
    return _quoting(widest, opening + sentences.share(ratings, item, widest), thin=True)


def _quoting(quote: Row, text: str, thin: bool) -> Reason:
    return Reason(text + _THIN if thin else text, quote, thin)
