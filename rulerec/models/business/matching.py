"""Business rules that were written for one export of some data, and meet the next."""

from dataclasses import replace
from typing import TypeAlias
from zlib import crc32

from rulerec.core import wording
from rulerec.core.errors import RulerecError
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings
from rulerec.models.business.attributes import having
from rulerec.models.business.rules import BusinessRule, BusinessRules
from rulerec.models.business.steering import Steering

# For a sample of the items, the checksums of the id and of the title, which is 0 for none. It names no item.
Sketch: TypeAlias = list[tuple[int, int]]

_SKETCHED = 400
_NAMED = 4


def sketch(ratings: Ratings) -> Sketch:
    """The items with the lowest checksums. Any other data draws its sample by the same rule."""
    return sorted(_checksums(ratings).items())[:_SKETCHED]


def has_most_items(earlier: Sketch, ratings: Ratings) -> bool:
    """Whether the sketched data had most of these items. Under another title, an id is another item."""
    titles = dict(earlier)
    sample = _checksums(ratings)
    if len(earlier) == _SKETCHED:  # of the other items, the sketch says nothing
        highest = max(titles)
        sample = {item: title for item, title in sample.items() if item <= highest}
    pairs = [(sample[item], titles[item]) for item in sample.keys() & titles]
    return 2 * sum(new == old or not new or not old for new, old in pairs) > len(sample)


def _checksums(ratings: Ratings) -> dict[int, int]:
    def checksum(text: str) -> int:
        return crc32(ascii(text).encode())

    def of_all() -> dict[int, int]:
        pairs = zip(map(id_text, ratings.item_ids), ratings.titles, strict=True)
        return {checksum(item_id): 0 if title == item_id else checksum(title) for item_id, title in pairs}

    return ratings.derived.get(_checksums, of_all)


def as_far_as_they_match(rules: BusinessRules, ratings: Ratings) -> tuple[BusinessRules, dict[str, str]]:
    """The rules without what the data lacks and, by a rule's name, a sentence on what that is.

    A block on ten products must go on blocking the nine that are left.
    """
    if not _refusal(rules, ratings):
        return rules, {}
    in_force, problems = BusinessRules(), {}
    for rule in rules:
        rest, lacking = _without_the_unknown(rule, ratings)
        lack = f"This data has no {wording.listing([f'“{name}”' for name in lacking], _NAMED)}."
        if rest is None:
            problems[rule.name] = f"{lack} The rule is kept, and does not apply."
        elif conflict := _refusal(in_force.add(rest), ratings):
            problems[rule.name] = f"{conflict} The rule is kept, and does not apply."
        else:
            in_force = in_force.add(rest)
            if lacking:
                problems[rule.name] = f"{lack} The rest of the rule applies."
    return in_force, problems


def _without_the_unknown(rule: BusinessRule, ratings: Ratings) -> tuple[BusinessRule | None, list[str]]:
    """What is left of a rule, if anything, and the names in it that the data lacks."""
    if unmet := [item_id for item_id in rule.if_likes if not ratings.has_item(item_id)]:
        return None, unmet
    attribute = rule.attribute
    if attribute is None:
        part, known = "items", tuple(filter(ratings.has_item, rule.items))
    elif attribute in ratings.attributes:
        part, known = "values", tuple(one for one in rule.values if len(having(ratings, attribute, [one])))
    else:
        return None, [attribute]
    lacking = [name for name in getattr(rule, part) if name not in known]
    return replace(rule, **{part: known}) if known else None, lacking  # type: ignore[arg-type]


def _refusal(rules: BusinessRules, ratings: Ratings) -> str:
    try:
        Steering.bind(rules, ratings)
    except RulerecError as error:
        return str(error)
    return ""
