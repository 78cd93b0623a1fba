"""The phrases of a reason, and the names by which views call an evidence row."""

from collections.abc import Iterable

from rulerec.core.arrays import Id
from rulerec.core.wording import capitalized, listing, title
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.taste import user_name
from rulerec.data.words import Words
from rulerec.explain.evidence import Row

TAKEN_BACK = "You took it back, so it is not offered to you again."


def count_likes(words: Words, count: int) -> str:
    """As in "1 purchase" and "2,000 purchases"."""
    return f"{count:,} {words.like if count == 1 else words.likes}"


def titles(ratings: Ratings, items: Iterable[int], most: int | None = None) -> str:
    """The items at these positions, listed in running text."""
    return listing([title(ratings.labels[item]) for item in items], most)


def left_side(ratings: Ratings, row: Row) -> str:
    """A row's antecedents, listed in running text."""
    return titles(ratings, sorted(map(ratings.item_index, row.antecedents)))


def you_liked(words: Words) -> str:
    """As in "you liked", "you bought" and "your basket holds"."""
    return f"your basket {words.one_liked}" if words.user == "basket" else f"you {words.liked}"


def like_you(words: Words) -> str:
    """What follows "customers" or "baskets" to say that they resemble the target."""
    return "like yours" if words.user == "basket" else "like you"


def everyone(words: Words) -> str:
    """As in "against 15% of everyone"."""
    return "all baskets" if words.user == "basket" else "everyone"


def liked_by(words: Words, count: int) -> str:
    """The verb for so many users: "bought" for any number, but "hold" or "holds"."""
    return words.one_liked if count == 1 else words.liked


def _deed(words: Words, row: Row) -> str:
    """What the target did to a row's antecedents."""
    return you_liked(words) if row.relation == "liked" else "you rated"


def because(ratings: Ratings, row: Row) -> str:
    """Why a row's rule fires, as in "you liked tea and jam"."""
    return f"{_deed(ratings.words, row)} {left_side(ratings, row)}"


def business_rules(names: list[str]) -> str:
    """As in "the business rules “A” and “B”"."""
    return f"the business rule{'s' if len(names) > 1 else ''} {listing([f'“{name}”' for name in names])}"


def already_rated(profile: Profile, item: int) -> str:
    """Why an item that the profile has seen is not listed."""
    words = profile.ratings.words
    if item in profile.taken_back:
        return TAKEN_BACK
    if profile.ratings.kind == "ratings":
        done = f"You already rated it {profile.values[profile.items == item][0]:g}"
    elif item not in profile.liked:
        done = "You already turned it down"
    else:
        done = f"{capitalized(you_liked(words))} it already"
    return f"{done}, and only {words.items} that are new to you are listed here."


def rule_key(row: Row) -> tuple:
    """Equal for the rows that `rule_name` gives one name."""
    if row.kind == "vote":
        return row.kind, row.count
    return row.kind, row.antecedents, row.relation, row.name, row.scope == "everyone"


def _among(words: Words, row: Row) -> str:
    return f"among {everyone(words) if row.scope == 'everyone' else f'{words.users} {like_you(words)}'}"


def base_name(ratings: Ratings, row: Row) -> str:
    """The name of all that a score owes to the item's base rates, whichever rules they came with."""
    return f"How common it is {_among(ratings.words, row)}"


def item_name(ratings: Ratings, row: Row, item_id: Id) -> str:
    """The name of what a score owes to one item on the left of a rule."""
    return f"{capitalized(_deed(ratings.words, row))} {ratings.label(item_id)}"


def rule_name(ratings: Ratings, row: Row) -> str:
    """The left side of a row's rule, or what stands in for one."""
    match row.kind:
        case "business":
            return f"Business rule: {row.name}"
        case "chance":
            return "A random draw"
        case "vote":
            return f"Neighbors {ratings.words.who} {'' if row.count else 'do not '}{ratings.words.to_like} it"
        case "trend":
            return "Recent demand"
        case "repeat":
            return "Your earlier orders"
        case "popular":
            return f"No rule: its share {_among(ratings.words, row)}"
    return ratings.join_labels(row.antecedents)


def owner_name(ratings: Ratings, row: Row) -> str:
    """Whose rule set or vote a row comes from."""
    if row.kind == "business":
        return "Business rules"
    if row.kind == "repeat":
        return "Your earlier orders"
    if row.scope == "neighbor":
        return user_name(row.user_id, ratings)
    return "Your own neighbors" if row.scope == "own" else "Everyone"
