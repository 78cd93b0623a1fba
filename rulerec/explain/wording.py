"""Evidence in plain words. Every count in a sentence is a count of one evidence row."""

from collections import defaultdict

from rulerec.core.arrays import Id
from rulerec.data.ids import in_order
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain.evidence import Row

# A liked item is named beside popularity once its uplift is this share of the score.
_WORTH_NAMING = 0.1


TAKEN_BACK = "You took back your rating of it, so it is not offered to you again."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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
        return "You have already rated it, so it is never recommended."
    mined = [row for row in rows if row.kind != "business"]
    by_hand = [row for row in rows if row.kind == "business" and row.contribution]
    total, added = (sum(row.contribution for row in part) for part in (mined, by_hand))
    names = " and ".join(f"“{row.name}”" for row in by_hand)
    rule = "business rules" if len(by_hand) > 1 else "business rule"
    if by_hand and total + added <= 1e-12:
        return f"Held back by the {rule} {names}."
    if added > max(total, 0):
        return f"Put forward by the {rule} {names}, more than by what people like."
    if not mined:
        return "Nothing in the data speaks for it."
    sentence = _from_votes(mined) if mined[0].kind == "vote" else _from_rules(profile.ratings, mined)
    if by_hand:
        sentence += f", and it is {'raised' if added > 0 else 'lowered'} by the {rule} {names}"
    return f"{sentence}."


def _from_votes(rows: list[Row]) -> str:
    likes = sum(row.count for row in rows)
    against = f", and {len(rows) - likes} rated it lower" if likes < len(rows) else ""
    return f"Liked by {likes} of the {people(rows[0].people)} most like you{against}"


def _from_rules(ratings: Ratings, rows: list[Row]) -> str:
    total, base = sum(row.contribution for row in rows), sum(row.base for row in rows)
    credit: dict[Id, float] = defaultdict(float)
    for row in rows:
        for item_id in in_order(row.antecedents):
            credit[item_id] += (row.contribution - row.base) / len(row.antecedents)
    leader = max(credit, key=credit.__getitem__, default=None)
    strongest = max(
        (row for row in rows if leader in row.antecedents),
        key=lambda row: row.contribution - row.base,
        default=None,
    )
    if strongest is not None and total - base > base:
        overall = f"{strongest.consequent_count:,} of {strongest.people:,} overall"
        because = f"Because you {strongest.relation} {ratings.join_labels(strongest.antecedents, ' and ')}"
        return f"{because}: {_rule_counts(strongest)}, against {overall}"

    widest = max(rows, key=lambda row: (row.scope == "own" and row.base > 0, row.base))
    liked = f"{widest.consequent_count:,} of"
    sentence = (
        f"{popular_name(widest)}: "
        + {
            "own": f"{liked} your {widest.people:,} closest matches",
            "neighbor": f"{liked} {people(widest.people)} in a group near your taste",
            "everyone": f"{liked} all {people(widest.people)}",
        }[widest.scope]
    )
    sentence += " likes it" if widest.consequent_count == 1 else " like it"
    if strongest is not None and credit[leader] >= _WORTH_NAMING * total > 0:
        sentence += f", and it helps that you {strongest.relation} {ratings.label(leader)}"
    return sentence


def _rule_counts(row: Row) -> str:
    who = people(row.antecedent_count, "" if row.scope == "everyone" else "similar ")
    return f"{row.count:,} of {who} who did the same {'likes' if row.count == 1 else 'like'} this"
