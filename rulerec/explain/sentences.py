"""The counts of one term, as a sentence."""

from rulerec.core.wording import capitalized, counted, percent
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.words import Words
from rulerec.discover.chance import Chance
from rulerec.explain import counts, wording
from rulerec.explain.terms import Business, CountedRule, Demand, Repeat, Term, Vote, WeightedRule
from rulerec.mining.rule_counts import FEWEST_PEOPLE

DRAWN = "Drawn at random, whatever anyone likes."

_PERCENT_FROM = 20  # in a smaller group, "3 of the 4" says more than "75%"


def about(profile: Profile, item: int, term: Term) -> str:
    """What any term of an item's score says, with its counts."""
    ratings = profile.ratings
    words = ratings.words
    match term:
        case Business():
            by = capitalized(wording.business_rules([term.name]))
            return f"{by} {'raises' if term.contribution > 0 else 'lowers'} it. No counts are behind that."
        case Vote():
            done = f"rated it {term.rating:g}" if ratings.kind != "likes" else f"{words.one_liked} it"
            return f"{wording.owner_name(ratings, term)} {done}."
        case Demand():
            return demand(words, term)
        case Repeat():
            return repeat(words, term)
        case CountedRule() if term.antecedents:
            return " ".join(
                [rule(ratings, term, wording.left_side(ratings, term)), *discounts(profile, term)]
            )
        case CountedRule():
            return share(ratings, item, term)
    return DRAWN


def discounts(profile: Profile, term: Term) -> list[str]:
    """A sentence for each thing that makes a rule count less than its weight: a low rating, or its age."""
    if not isinstance(term, WeightedRule):
        return []
    ratings = profile.ratings
    found = [] if term.liked else ["You rated that low, so it counts for less."]
    if term.recency < 1:
        since = ratings.words.count_items(counts.rated_since(profile, term))
        done = "rated" if ratings.kind == "ratings" else ratings.words.liked
        found.append(f"You have {done} {since} since, so it counts {percent(term.recency)}.")
    return found


def unexpected_sign(words: Words, term: Term) -> str:
    """Why a like counts against an item, or a dislike for it. Empty where a term does what one would expect."""
    if not isinstance(term, WeightedRule):
        return ""
    if term.contribution > 0 and not term.liked:
        return (
            f"How can a low rating count for it? Choosing that {words.item} at all says something about your "
            f"taste, whatever you made of it: {words.users} {words.who} chose it often {words.liked} this."
        )
    if term.contribution >= 0:
        return ""
    opening = f"How can {f'a {words.like}' if term.liked else 'a rating'} count against it?"
    if term.counts.lift < 1:
        return f"{opening} Those who {words.liked} that {words.liked} this less often than others."
    return (
        f"{opening} The two do go together, but less than the other {words.likes} of those {words.users} "
        "would suggest. All weights are learned at once, so this rule takes back what others count twice."
    )


def rule(ratings: Ratings, term: CountedRule, left: str) -> str:
    """A rule's confidence beside the item's base rate. `left` names its left side."""
    words = ratings.words
    count, holding = term.count, term.antecedent_count
    holders = f"{words.who} {wording.liked_by(words, holding)} {left}"
    usual = wording.everyone(words)
    if term.scope != "everyone":
        holders = f"{wording.group_name(ratings, term)} {holders}"
        usual = "that whole group"
    if not holding:
        return f"There are no {words.users} {holders}."
    return (
        f"{_part_of(words, count, holding)} {holders} also {wording.liked_by(words, count or 1)} this, "
        f"against {percent(term.consequent_count, term.people)} of {usual}."
    )


def against_chance(ratings: Ratings, term: CountedRule, item: int) -> str:
    """The verdict that the Rules page gives a rule from one item, and the test behind it."""
    test = Chance.of(ratings).pairs([*map(ratings.item_index, term.antecedents)], [item])
    tested = term.counts._replace(expected=float(test.expected[0]))
    return f"Its verdict is “{test.verdict[0]}”: it holds {tested.against_chance(ratings.words.users)}."


def share(ratings: Ratings, item: int, term: CountedRule) -> str:
    """The item's base rate in a term's group, beside that among everyone."""
    words, fans = ratings.words, term.consequent_count
    group = f"{_part_of(words, fans, term.people)} {wording.group_name(ratings, term)}"
    sentence = f"{group} {wording.liked_by(words, fans or 1)} it"
    if term.scope == "everyone":
        return f"{sentence}."
    usual = percent(int(ratings.like_counts[item]), ratings.n_users)
    return f"{sentence}, against {usual} of {wording.everyone(words)}."


def demand(words: Words, term: Demand) -> str:
    """How often the item was chosen lately."""
    times = counted(term.recent, "order") if term.in_orders else wording.count_likes(words, term.recent)
    return f"It had {times} in the last {'day' if term.days <= 1 else f'{term.days:,} days'}."


def repeat(words: Words, term: Repeat) -> str:
    """How often the person chose the item before."""
    if term.orders == 1:
        return f"{capitalized(wording.you_liked(words))} it already."
    some = "each" if term.count == term.orders else f"{term.count:,}"
    return f"It was in {some} of your last {term.orders:,} orders."


def _part_of(words: Words, count: int, total: int) -> str:
    """As in "56% of the 225 viewers" and "3 of the 4 viewers"."""
    if total == 1:
        return f"The one {words.user}" if count else f"Not even the one {words.user}"
    if count >= FEWEST_PEOPLE and total >= _PERCENT_FROM:
        return f"{capitalized(percent(count, total))} of the {total:,} {words.users}"
    return f"{count or 'None'} of the {words.count_users(total)}"
