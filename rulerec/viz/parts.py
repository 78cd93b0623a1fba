"""The parts of a score as shares, in each of the three ways of splitting it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data.ids import in_order
from rulerec.explain import wording
from rulerec.explain.explanation import Credit, Explanation
from rulerec.explain.terms import Rule, Term
from rulerec.viz.theme import GREEN, KIND_COLORS, PALE_BLUE, RED

_MOST_OF_SCORE = 1.5  # a larger term is mostly cancelled by others


class Part(NamedTuple):
    """One line of a split."""

    key: str  # stands for it in a link
    name: str  # "You liked Aladdin"
    label: str  # "Aladdin", where a heading says the rest
    kind: str  # "item", "neighbor", or the kind of a term
    share: float
    row: Term  # the counts that are shown for it
    subject: Id | None = None  # the liked item, or the neighbor
    is_dislike: bool = False

    @property
    def color(self) -> str:
        """That of its kind, or red if it counts against the item."""
        if self.share < 0:
            return RED
        return PALE_BLUE if self.is_dislike else KIND_COLORS.get(self.kind, GREEN)


def is_split_of_score(why: Explanation) -> bool:
    """Whether shares are of the score. Where parts nearly cancel, those would run to thousands of percent."""
    return why.score > 0 and all(abs(term.contribution) <= why.score * _MOST_OF_SCORE for term in why.rows)


def whole(why: Explanation) -> float:
    """What counts as 100%: the score, or else all that counts for and against the item."""
    return why.score if is_split_of_score(why) else sum(abs(term.contribution) for term in why.rows) or 1.0


def parts_by_item(why: Explanation) -> list[Part]:
    """A part for each rated item, and for what no item is owed. Largest first."""
    return parts_of(why, why.sources())


def parts_of(why: Explanation, sources: Iterable[Credit]) -> list[Part]:
    """A part for each of these sources of the score."""
    ratings, total = why.profile.ratings, whole(why)
    likes = set(why.profile.likes)
    parts = []
    for source in sources:
        name, item_id = source.name, source.item_id
        part = Part(name, name, name, source.kind, source.contribution / total, source.row)
        if source.kind == "item":
            label, is_dislike = ratings.label(item_id), item_id not in likes
            part = part._replace(key=str(item_id), label=label, subject=item_id, is_dislike=is_dislike)
        parts.append(part)
    return parts


def parts_by_rule(why: Explanation) -> list[Part]:
    """A part for each rule, and for each term that is no rule. Largest first."""
    total = whole(why)
    parts = []
    for rule in why.by_rule().itertuples():
        key = name = rule.rule
        if rule.kind in ("rule", "weighted"):
            key = "+".join(map(str, in_order(rule.antecedents)))
            name = f"{rule.rule} → this"
        parts.append(Part(key, name, rule.rule, rule.kind, rule.contribution / total, why.rows[rule.row]))
    return parts


def parts_by_neighbor(why: Explanation) -> list[Part]:
    """A part for each neighbor, and for what no one neighbor is owed. Largest first."""
    total = whole(why)
    parts = []
    for line in why.by_neighbor().itertuples():
        name, share, term = line.source, line.contribution / total, why.rows[line.row]
        if line.scope == "neighbor":
            parts.append(Part(str(line.user_id), name, name, "neighbor", share, term, line.user_id))
        else:
            parts.append(Part(name, name, name, term.kind, share, term))
    return parts


def popularity_and_rules(why: Explanation) -> str:
    """For a score of confidences, how much of it the item would have without any rule."""
    rules = [term for term in why.rows if isinstance(term, Rule)]
    if not rules:
        return ""
    common = f"how common it is {wording.among(why.profile.ratings.words, rules[0])}"
    if not any(rule.antecedents for rule in rules):
        return f"It wins on popularity: all of its score is {common}."
    share = percent(sum(rule.base for rule in rules), sum(rule.contribution for rule in rules))
    return f"{share} of its score is {common}, and rules add the rest."


def largest(parts: Sequence[Part], most: int, keep: str = "") -> tuple[list[Part], list[Part]]:
    """The parts that count most, for or against, with the one whose key is `keep`; and the others."""
    if len(parts) == most + 1:  # a line for "the other 1" would save nothing
        most += 1
    by_size = sorted(parts, key=lambda part: (part.key != keep, -abs(part.share)))
    kept = {part.key for part in by_size[:most]}
    return [part for part in parts if part.key in kept], by_size[most:]
