"""Small pieces of plain language, and the names by which views call an evidence row."""

import re
from collections.abc import Iterable
from math import isnan, nan

from rulerec.core.arrays import Id
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.taste import user_name
from rulerec.data.words import Words
from rulerec.explain.evidence import Row

_BRACKETS_AT_END = re.compile(r"(?<=\S)( \([^()]*\))+$")

TAKEN_BACK = "You took it back, so it is not offered to you again."


def counted(count: int, noun: str) -> str:
    """As in "1 rule" and "2,000 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    """A score, to four significant digits."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def percent(part: float, whole: float = 1) -> str:
    """A share to two significant digits, as in "56%", "0.45%" and "−4.2%". Every view words a share by this.

    Halves round up, as they do by hand. Only none is 0%, and nothing short of the whole is 100%.
    A share of nothing is a dash.
    """
    share = part / whole if whole else nan
    if isnan(share):
        return "–"
    size = round(100 * abs(share), 10)  # without the noise of floating point, so that a sum of parts is whole
    if 0 < size < 0.01:
        return "under 0.01%"
    if size < 100:
        size = min(size, 99)
    size *= 1 + 1e-12  # Python would round 12.5 to 12
    digits = f"{size:.2g}" if size < 10 else f"{size:,.0f}"
    return f"−{digits}%" if share < 0 < size else f"{digits}%"


def people(count: int) -> str:
    """As in "1 person" and "2,000 people"."""
    return f"{count:,} {'person' if count == 1 else 'people'}"


def count_likes(words: Words, count: int) -> str:
    """As in "1 purchase" and "2,000 purchases"."""
    return f"{count:,} {words.like if count == 1 else words.likes}"


def listing(parts: list[str], most: int | None = None) -> str:
    """As in "tea, jam and milk". Beyond `most` parts, the last ones are counted: "tea, jam and 3 more"."""
    if most and len(parts) > most:
        parts = [*parts[: most - 1], f"{len(parts) - most + 1:,} more"]
    if len(parts) <= 2:
        return " and ".join(parts)
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def title(label: str) -> str:
    """An item's label for running text. It is quoted if it could read as two, and no year shows where it ends."""
    reads_as_two = ", " in label or " and " in label
    return f"“{label}”" if reads_as_two and not label.endswith(")") else label


def shortened(label: str) -> str:
    """A label for its second mention, without the year or the other title in brackets at its end."""
    return _BRACKETS_AT_END.sub("", label)


def titles(ratings: Ratings, items: Iterable[int], most: int | None = None) -> str:
    """The items at these positions, listed in running text."""
    return listing([title(ratings.labels[item]) for item in items], most)


def left_side(ratings: Ratings, row: Row) -> str:
    """A row's antecedents, listed in running text."""
    return titles(ratings, sorted(map(ratings.item_index, row.antecedents)))


def capitalized(text: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves titles further on as they are."""
    return text[:1].upper() + text[1:]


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
