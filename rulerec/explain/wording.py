"""The phrases of a reason, and the names by which views call a term."""

from collections.abc import Iterable

from rulerec.core.wording import listing, title
from rulerec.data.ratings import Ratings
from rulerec.data.taste import user_name
from rulerec.data.words import Words
from rulerec.explain.terms import Business, Demand, Draw, Repeat, Term, Vote, is_from_likes


def count_likes(words: Words, count: int) -> str:
    """As in "1 purchase" and "2,000 purchases"."""
    return f"{count:,} {words.like if count == 1 else words.likes}"


def titles(ratings: Ratings, items: Iterable[int], most: int | None = None) -> str:
    """The items at these positions, listed in running text."""
    return listing([title(ratings.labels[item]) for item in items], most)


def left_side(ratings: Ratings, term: Term) -> str:
    """A term's antecedents, listed in running text."""
    return titles(ratings, sorted(map(ratings.item_index, term.antecedents)))


def you_liked(words: Words) -> str:
    """As in "you liked", "you bought" and "your basket holds"."""
    return f"you {words.liked}" if words.are_people else f"your {words.user} {words.one_liked}"


def like_you(words: Words) -> str:
    """What follows "customers" or "baskets" to say that they resemble the target."""
    return "like you" if words.are_people else "like yours"


def everyone(words: Words) -> str:
    """As in "against 15% of everyone"."""
    return "everyone" if words.are_people else f"all {words.users}"


def liked_by(words: Words, count: int) -> str:
    """The verb for so many users: "bought" for any number, but "hold" or "holds"."""
    return words.one_liked if count == 1 else words.liked


def you_did(words: Words, liked: bool) -> str:
    """As in "you liked", or "you rated" for what they did not like."""
    return you_liked(words) if liked else "you rated"


def because(ratings: Ratings, term: Term) -> str:
    """Why a rule applies, as in "you liked tea and jam"."""
    return f"{you_did(ratings.words, is_from_likes(term))} {left_side(ratings, term)}"


def business_rules(names: list[str]) -> str:
    """As in "the business rules “A” and “B”"."""
    return f"the business rule{'s' if len(names) > 1 else ''} {listing([f'“{name}”' for name in names])}"


def among(words: Words, term: Term) -> str:
    """As in "among everyone" and "among viewers like you"."""
    return f"among {everyone(words) if term.scope == 'everyone' else f'{words.users} {like_you(words)}'}"


def group_name(ratings: Ratings, term: Term) -> str:
    """Among whom a term was counted, as it follows "the 30 viewers"."""
    if term.scope == "neighbor":
        return f"most like {user_name(term.user_id, ratings)}"
    return f"most {like_you(ratings.words)}" if term.scope == "own" else "in the data"


def rule_name(ratings: Ratings, term: Term) -> str:
    """The left side of a term's rule, or what stands in for one."""
    words = ratings.words
    match term:
        case Business():
            return f"Business rule: {term.name}"
        case Draw():
            return "A random draw"
        case Vote():
            return f"Neighbors {words.who} {'' if term.is_like else 'do not '}{words.to_like} it"
        case Demand():
            return "Recent demand"
        case Repeat():
            return "Your earlier orders"
    return ratings.join_labels(term.antecedents) or f"No rule: its share {among(words, term)}"


def owner_name(ratings: Ratings, term: Term) -> str:
    """Whose rule set or vote a term comes from."""
    if isinstance(term, Business):
        return "Business rules"
    if isinstance(term, Repeat):
        return "Your earlier orders"
    if term.scope == "neighbor":
        return user_name(term.user_id, ratings)
    return "Your own neighbors" if term.scope == "own" else "Everyone"
