"""The counts of one evidence row, as a sentence."""

from rulerec.core.wording import capitalized, counted, percent
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.data.words import Words
from rulerec.explain import counts, wording
from rulerec.explain.evidence import SOLID_COUNT, Row

_PERCENT_FROM = 20  # in a smaller group, "3 of the 4" says more than "75%"


def about(profile: Profile, item: int, row: Row) -> str:
    """What any row of an item's evidence says, with its counts."""
    ratings = profile.ratings
    words = ratings.words
    match row.kind:
        case "business":
            by = capitalized(wording.business_rules([row.name]))
            return f"{by} {'raises' if row.contribution > 0 else 'lowers'} it. No counts are behind that."
        case "chance":
            return "Drawn at random, whatever anyone likes."
        case "vote":
            done = f"rated it {row.weight:g}" if ratings.kind != "likes" else f"{words.one_liked} it"
            return f"{wording.owner_name(ratings, row)} {done}."
        case "trend":
            return trend(words, row)
        case "repeat":
            return repeat(words, row)
        case "popular":
            return share(ratings, item, row)
    return " ".join([rule(ratings, row, wording.left_side(ratings, row)), *weakenings(profile, row)])


def weakenings(profile: Profile, row: Row) -> list[str]:
    """A sentence for each thing that makes a rule count less than its weight: a low rating, or its age."""
    ratings = profile.ratings
    found = []
    if row.relation == "rated":
        found.append("You rated that lower, so it counts for less.")
    if row.recency < 1:
        since = ratings.words.count_items(counts.rated_since(profile, row))
        done = "rated" if ratings.kind == "ratings" else ratings.words.liked
        found.append(f"You have {done} {since} since, so it counts {percent(row.recency)}.")
    return found


def rule(ratings: Ratings, row: Row, left: str) -> str:
    """A rule's confidence beside the item's base rate. `left` names its left side."""
    words = ratings.words
    holders = f"{words.who} {wording.liked_by(words, row.antecedent_count)} {left}"
    usual = wording.everyone(words)
    if row.scope != "everyone":
        holders = f"{_around(ratings, row)} {holders}"
        usual = "that whole group"
    if not row.antecedent_count:
        return f"There are no {words.users} {holders}."
    part = _part_of(words, row.count, row.antecedent_count)
    return (
        f"{part} {holders} also {wording.liked_by(words, row.count or 1)} this, "
        f"against {percent(row.consequent_count, row.people)} of {usual}."
    )


def share(ratings: Ratings, item: int, row: Row) -> str:
    """The item's base rate in a row's group, beside that among everyone."""
    words, fans = ratings.words, row.consequent_count
    part = _part_of(words, fans, row.people)
    if row.scope == "everyone":
        return f"{part} in the data {wording.liked_by(words, fans or 1)} it."
    usual = percent(int(ratings.like_counts[item]), ratings.n_users)
    return (
        f"{part} {_around(ratings, row)} {wording.liked_by(words, fans or 1)} it, "
        f"against {usual} of {wording.everyone(words)}."
    )


def trend(words: Words, row: Row) -> str:
    """How often the item was chosen lately."""
    times = counted(row.count, row.name) if row.name else wording.count_likes(words, row.count)
    days = round(row.weight)
    lately = f"{times} in the last {'day' if days <= 1 else f'{days:,} days'}"
    if row.is_thin:
        return f"It had {lately}."
    # Steady sellers are no trend, though they are in demand.
    return f"In demand now: {lately}." if row.beats_usual else f"In steady demand: {lately}."


def repeat(words: Words, row: Row) -> str:
    """How often the target chose the item before."""
    you_did = f"{capitalized(wording.you_liked(words))} it"
    if row.antecedent_count == 1:
        return f"{you_did} already."
    some = "each" if row.count == row.antecedent_count else f"{row.count:,}"
    return f"{you_did} in {some} of your last {row.antecedent_count:,} orders."


def _around(ratings: Ratings, row: Row) -> str:
    """Which neighborhood a row was counted in, as in "most like you"."""
    if row.scope == "own":
        return f"most {wording.like_you(ratings.words)}"
    return f"most like {wording.owner_name(ratings, row)}"


def _part_of(words: Words, count: int, total: int) -> str:
    """As in "56% of the 225 viewers" and "3 of the 4 viewers"."""
    if total == 1:
        return f"The one {words.user}" if count else f"Not even the one {words.user}"
    if count >= SOLID_COUNT and total >= _PERCENT_FROM:
        return f"{capitalized(percent(count, total))} of the {total:,} {words.users}"
    return f"{count or 'None'} of the {words.count_users(total)}"
