"""The opening picture: someone's likes on the left, their list on the right, and the rules between them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, islice, pairwise
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data.ratings import Profile
from rulerec.explain import sentences, wording
from rulerec.explain.explanation import Explanation
from rulerec.models.offer import Offer
from rulerec.viz.joins import End, Line, lay_out, macros
from rulerec.viz.parts import Part, parts_of
from rulerec.viz.theme import GREEN, ORANGE, shorten

_MOST_ITEMS = 10
_MOST_SOURCES = 10
_CANDIDATES_PER_ITEM = 6  # more than are drawn, since some start from a source that finds no room
_LINES_PER_ITEM = 3
_LEAST_SHARE = 0.02  # of the score, for any line
_LEAST_OF_BEST_RULE = 0.4  # of what the item's strongest like adds, for another like's line
_ITEM_PIXELS = 22  # the most that all the lines to one item may be thick
_SOURCE_PIXELS = 110  # and all the lines from one source
_LABEL_LENGTH = 46
_OTHER_REASONS = "For other reasons"


class _Link(NamedTuple):
    """One part of the score of the item at `place` in the picture."""

    place: int
    why: Explanation
    part: Part

    @property
    def is_again(self) -> bool:
        return self.why.item in self.why.profile.liked


def overview(shown: Offer, name: str, marks: Mapping[Id, str], *, interactive: bool = True) -> str:
    """The picture as HTML, or "" where nothing leads to any item. `name` is what the person is called.

    `marks` puts a word beside some items, by id. It is `interactive` where `ui.clickable` shows it.
    """
    per_shelf = _MOST_ITEMS // len(shown.shelves)
    items = [(shelf, why) for shelf in shown.shelves for why in shelf.explanations[:per_shelf]]
    links = _strongest_links([why for _, why in items])
    if not links:
        return ""
    by_source, by_place = defaultdict(list), defaultdict(list)
    for link in links:
        by_source[link.part.key].append(link)
        by_place[link.place].append(link)

    sources = sorted(by_source, key=lambda key: _vertical_order(by_source[key]))
    left = [_source_end(f"s{row}", by_source[key], name) for row, key in enumerate(sources)]
    if all(end.heading == _OTHER_REASONS for end in left):  # there is nothing that they are other than
        left = [end._replace(heading="Because of") for end in left]
    right = [
        End(
            f"i{place}",
            shorten(why.label, _LABEL_LENGTH),
            GREEN if shelf.is_again else ORANGE,
            why.lead,
            {"item": str(why.item_id)},
            badge=str(shown.ranks[why.item]),
            figure=marks.get(why.item_id, ""),
            heading=shelf.title or "Recommended",
        )
        for place, (shelf, why) in enumerate(items)
    ]

    # Each shelf has its own scale, or repeats would dwarf the rules.
    pixels = {again: _pixels([link for link in links if link.is_again == again]) for again in (False, True)}
    lines = [_line(link, left[sources.index(link.part.key)], pixels[link.is_again]) for link in links]
    layout = lay_out([_heading_once(left), _heading_once(right)], lines)
    as_text = [_in_words(own) for own in by_place.values()]
    return macros.picture(*layout, _caption(links, interactive), as_text, interactive)


def _strongest_links(explanations: Sequence[Explanation]) -> list[_Link]:
    """Each item's largest parts, from few enough sources to draw. A like that its reason names is always one."""
    links: list[_Link] = []
    needed: set[str] = set()
    for place, why in enumerate(explanations):
        candidates = _candidates(why)
        if not candidates:
            continue
        links += [_Link(place, why, part) for part in candidates]
        needed.add(candidates[0].key)
        largest = max(candidates, key=lambda part: part.share)
        if largest.kind != "item":  # or an item that owes most to no like would seem to come from one
            needed.add(largest.key)

    totals: dict[str, float] = defaultdict(float)
    for link in links:
        totals[link.part.key] += link.part.share
    ranked = sorted(totals, key=lambda key: (key not in needed, -totals[key]))
    kept = ranked[: max(_MOST_SOURCES, len(needed))]
    by_place = groupby((link for link in links if link.part.key in kept), key=lambda link: link.place)
    return [link for _, own in by_place for link in islice(own, _LINES_PER_ITEM)]


def _candidates(why: Explanation) -> list[Part]:
    """The parts of a score that deserve a line: first the likes that the reason names, then the largest."""
    likes = set(why.profile.likes)
    helping = [
        source
        for source in why.sources()
        if source.contribution > 0 and (source.kind != "item" or source.item_id in likes)
    ]
    named = parts_of(why, [source for source in helping if source.item_id in why.named_likes])
    largest = parts_of(why, helping[:_CANDIDATES_PER_ITEM])
    return named + [part for part in largest if _is_worth_a_line(part, largest) and part not in named]


def _is_worth_a_line(part: Part, helping: Sequence[Part]) -> bool:
    """Whether it counts for something beside the item's other parts, which come largest first."""
    # In a long history every share is small, so half of the largest one is enough too.
    if part.share < min(_LEAST_SHARE, helping[0].share / 2):
        return False
    best_of_its_kind = next(other for other in helping if other.kind == part.kind)
    return part.kind != "item" or part.share >= _LEAST_OF_BEST_RULE * best_of_its_kind.share


def _vertical_order(links: Sequence[_Link]) -> tuple[int, float]:
    """Where a source goes: level with the items that it leads to, so that few lines cross.

    Earlier orders stand above the likes, beside what is bought again. All else stands below them.
    """
    group = {"repeat": 0, "item": 1}.get(links[0].part.kind, 2)
    total = sum(link.part.share for link in links)
    return group, sum(link.place * link.part.share for link in links) / total


def _pixels(links: Sequence[_Link]) -> float:
    """How thick a whole score can be drawn."""
    by_place: dict[int, float] = defaultdict(float)
    by_source: dict[str, float] = defaultdict(float)
    for place, _, part in links:
        by_place[place] += part.share
        by_source[part.key] += part.share
    return min(
        _ITEM_PIXELS / max(by_place.values(), default=1), _SOURCE_PIXELS / max(by_source.values(), default=1)
    )


def _line(link: _Link, source: End, pixels: float) -> Line:
    place, why, part = link
    tip = f"{part.label} → {why.label}: {percent(part.share)} of its score. {why.sentence(part.row)}"
    click = {"item": str(why.item_id), "part": part.key}
    return Line(source.key, f"i{place}", part.share * pixels, part.color, tip, click)


def _source_end(key: str, links: Sequence[_Link], name: str) -> End:
    _, why, part = max(links, key=lambda link: link.part.share)
    tip = f"{part.name}. That counts most for {why.label}: {percent(part.share)} of its score."
    tip = " ".join([tip, *sentences.discounts(why.profile, part.row)])
    heading = _source_heading(part, name, why.profile)
    return End(key, shorten(part.label, _LABEL_LENGTH), part.color, tip, heading=heading)


def _in_words(links: Sequence[_Link]) -> str:
    """The lines to one item."""
    shares = "; ".join(f"{link.part.name}, {percent(link.part.share)}" for link in links)
    return f"{links[0].why.label}: {shares}."


def _source_heading(part: Part, name: str, profile: Profile) -> str:
    words = profile.ratings.words
    if part.kind != "item":
        return "Out of habit" if part.kind == "repeat" else _OTHER_REASONS
    if profile.user is None:
        return f"Because {wording.you_liked(words)}"
    return f"Because {name} {words.one_liked}"


def _heading_once(ends: Sequence[End]) -> list[End]:
    """A column in which only the first of a run of labels has their heading."""
    return [
        ends[0],
        *(end._replace(heading="") if end.heading == above.heading else end for above, end in pairwise(ends)),
    ]


def _caption(links: Sequence[_Link], interactive: bool) -> str:
    are_rules = [link.part.kind == "item" for link in links]
    if all(are_rules):
        meaning = "Each line is a rule,"
    elif any(are_rules):
        meaning = "Each line is a rule (blue) or another reason,"
    else:
        meaning = "Each line is a reason,"
    invitation = " Click to see why." if interactive else ""
    return f"{meaning} as thick as it counts. Only the strongest are drawn.{invitation}"
