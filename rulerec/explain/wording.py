"""Evidence in plain words. Every count in a sentence is a count of one evidence row."""

from collections import defaultdict

from rulerec.core.arrays import Id
from rulerec.data.ids import in_order
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain.evidence import Row

# A liked item is named beside popularity once its uplift is this share of the score.
_WORTH_NAMING = 0.1
# An item is called popular in a group once this share of it likes the item.
_POPULAR = 0.1


TAKEN_BACK = "You took back your rating of it, so it is not offered to you again."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def people(count: int, adjective: str = "") -> str:
    return f"{count:,} {adjective}{'person' if count == 1 else 'people'}"


def share_liking(count: int, total: int) -> str:
    return f"{count:,} of {people(total)} {like(count)}"


def like(count: int) -> str:
    return "likes" if count == 1 else "like"


def listing(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def business_rules(names: list[str]) -> str:
    return f"the business rule{'s' if len(names) > 1 else ''} {listing([f'“{name}”' for name in names])}"


def already_rated(profile: Profile, item: int) -> str:
    if item in profile.taken_back:
        return TAKEN_BACK
    if profile.ratings.kind == "ratings":
        deed = f"rated it {profile.values[profile.items == item][0]:g}"
    else:
        deed = "like it" if item in profile.liked else "turned it down"
    return f"You already {deed}, and only items that are new to you are recommended."


def rule_key(row: Row) -> tuple:
    """Equal for the rows that `rule_name` gives one name."""
    if row.kind == "vote":
        return row.kind, row.count
    return row.kind, row.antecedents, row.relation, row.name, row.scope == "everyone"


def popular_name(row: Row) -> str:
    return "Popular with everyone" if row.scope == "everyone" else "Popular with people like you"


def item_name(ratings: Ratings, row: Row, item_id: Id) -> str:
    return f"You {row.relation} {ratings.label(item_id)}"


def rule_name(ratings: Ratings, row: Row) -> str:
    """The left side of a row's rule, or what stands in for one."""
    if row.kind == "business":
        return f"Business rule: {row.name}"
    if row.kind == "chance":
        return "A random draw"
    if row.kind == "vote":
        return "Neighbors who like it" if row.count else "Neighbors who do not like it"
    return ratings.join_labels(row.antecedents) if row.antecedents else popular_name(row)


def owner_name(row: Row) -> str:
    if row.kind == "business":
        return "Business rules"
    return {"own": "Your own neighbors", "neighbor": f"User {row.user_id}", "everyone": "Everyone"}[row.scope]


def reason(profile: Profile, item: int, rows: list[Row]) -> str:
    """Names what carries the score. `rows` come largest first."""
    if item in profile.seen:
        return already_rated(profile, item)
    mined = [row for row in rows if row.kind != "business"]
    by_hand = [row for row in rows if row.kind == "business"]
    total, added = (sum(row.contribution for row in part) for part in (mined, by_hand))
    raising = [row.name for row in by_hand if row.contribution > 0]
    lowering = [row.name for row in by_hand if row.contribution < 0]
    if lowering and total + added <= 1e-9 * total:
        return f"Kept off the list by {business_rules(lowering)}."
    if added > max(total, 0):
        besides = ", more than by what people like" if total > 0 else ", not by what people like"
        return f"Put forward by {business_rules(raising)}{besides}."
    if not mined:
        return "Nothing in the data speaks for it."
    if mined[0].kind == "chance":
        return "Drawn at random, whatever anyone likes."
    by_votes = mined[0].kind == "vote"
    sentence = _from_votes(mined, total) if by_votes else _from_rules(profile.ratings, mined, total)
    steered = [
        f"{verb} by {business_rules(names)}"
        for verb, names in (("raised", raising), ("lowered", lowering))
        if names
    ]
    return f"{sentence}. It is {listing(steered)}." if steered else f"{sentence}."


def _from_votes(rows: list[Row], total: float) -> str:
    likes = sum(row.count for row in rows)
    others, group = len(rows) - likes, rows[0].people
    if not likes:
        return f"Rated by {_among(others, group, 'most like you')}, and liked by none"
    sentence = f"Liked by {_among(likes, group, 'most like you')}"
    if total <= 0:
        return f"{sentence}, but on balance it is rated below their average"
    return f"{sentence}, while {others:,} rated it lower" if others else sentence


def _from_rules(ratings: Ratings, rows: list[Row], total: float) -> str:
    against = rows[-1] if rows[-1].contribution < 0 else None
    if against and total <= 0:
        return f"On balance your ratings count against it, most of all that {_deed(ratings, against)}"

    credit: dict[Id, float] = defaultdict(float)
    for row in rows:
        for item_id in row.antecedents:
            credit[item_id] += (row.contribution - row.base) / len(row.antecedents)
    most = max(credit.values(), default=0)
    tied = {item_id for item_id, share in credit.items() if share == most}
    leader = next((in_order(named)[0] for row in rows if (named := tied & row.antecedents)), None)
    strongest = max(
        (row for row in rows if leader in row.antecedents),
        key=lambda row: row.contribution - row.base,
        default=None,
    )
    base = sum(row.base for row in rows)
    # Rules that fall short of the base rate can still be all that gives the item a score.
    short_of_base = base > total and all(row.kind == "rule" for row in rows)
    if strongest and (total - base > base or short_of_base):
        others = any(share > 0 and item_id not in strongest.antecedents for item_id, share in credit.items())
        sentence = f"Because {_deed(ratings, strongest)}{', among others' if others else ''}: "
        sentence += _rule_counts(strongest)
    else:
        sentence = _popularity(max(rows, key=lambda row: (row.scope == "own" and row.base > 0, row.base)))
        if strongest and credit[leader] >= _WORTH_NAMING * total:
            sentence += f", and it helps that you {strongest.relation} {ratings.label(leader)}"
    if against and -against.contribution >= _WORTH_NAMING * total:
        sentence += f". That {_deed(ratings, against)} counts against it"
    return sentence


def _deed(ratings: Ratings, row: Row) -> str:
    return f"you {row.relation} {listing([ratings.label(item_id) for item_id in in_order(row.antecedents)])}"


def _popularity(row: Row) -> str:
    where = {"own": "most like you", "neighbor": "around one of your neighbors", "everyone": "in the data"}
    fans = _among(row.consequent_count, row.people, where[row.scope])
    if row.consequent_count < max(_POPULAR * row.people, 2):
        return f"Liked by {fans}"
    return f"{popular_name(row)}: liked by {fans}"


def _rule_counts(row: Row) -> str:
    local = row.scope != "everyone"
    who = people(row.antecedent_count, "similar " if local else "")
    holders = f"{row.count:,} of {who}" if row.antecedent_count > 1 else f"the {who.replace('1', 'one', 1)}"
    liking = like(row.count) if row.count or row.antecedent_count > 1 else "does not like"
    usual = f"{row.consequent_count:,} of {row.people:,} {'in their group' if local else 'overall'}"
    higher = row.count * row.people > row.consequent_count * row.antecedent_count
    contrast = f"against {usual}" if higher else f"which is no more than usual ({usual})"
    return f"{holders} who did so also {liking} this, {contrast}"


def _among(count: int, total: int, who: str) -> str:
    return f"the one person {who}" if total == 1 else f"{count:,} of the {total:,} people {who}"
