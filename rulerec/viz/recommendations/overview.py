"""The opening picture: someone's likes on the left, their list on the right, and the rules between them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data.ratings import Profile
from rulerec.explain import sentences, wording
from rulerec.explain.explanation import Explanation
from rulerec.models.offer import Offer
from rulerec.viz.joins import End, Line, joined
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


class _Entry(NamedTuple):
    """A listed item, and what marks its place in the list."""

    why: Explanation
    badge: str
    is_again: bool  # whether they have it already
    move: str  # what a what-if did to it


class _Link(NamedTuple):
    """One part of the score of the item at `place`."""

    place: int
    part: Part


def overview(shown: Offer, name: str, marks: Mapping[Id, str], *, interactive: bool = True) -> str:
    """The picture as HTML, or "" where nothing leads to any item. `name` is what the person is called.

    `marks` puts a word beside some items, by id. It is `interactive` where `ui.clickable` shows it.
    """
    entries = [
        _Entry(why, str(rank), shelf.is_again, marks.get(why.item_id, ""))
        for shelf in shown.shelves
        for why, rank in zip(
            shelf.explanations[: _MOST_ITEMS // len(shown.shelves)], shelf.ranks, strict=False
        )
    ]
    links = _strongest_links(entries)
    if not links:
        return ""
    by_source, by_place = defaultdict(list), defaultdict(list)
    for link in links:
        by_source[link.part.key].append(link)
        by_place[link.place].append(link)

    sources = sorted(by_source, key=lambda key: _standing(by_source[key]))
    source_ends = {key: _source_end(f"s{row}", by_source[key], entries) for row, key in enumerate(sources)}
    item_ends = [_item_end(f"i{place}", entry) for place, entry in enumerate(entries)]

    pixels = {is_again: _pixels(links, entries, is_again) for is_again in (False, True)}
    lines = [
        Line(
            source_ends[part.key].key,
            item_ends[place].key,
            part.share * pixels[entries[place].is_again],
            part.color,
            _line_tip(entries[place].why, part),
            _click(entries[place].why, part),
        )
        for place, part in links
    ]
    twin = [_twin_sentence(entries[place].why, own) for place, own in by_place.items()]
    person = entries[0].why.profile
    headings = [_source_heading(by_source[key][0].part, name, person) for key in sources]
    if set(headings) == {_OTHER_REASONS}:  # there is nothing that they are other than
        headings = ["Because of"] * len(headings)
    left = _under_headings(source_ends.values(), headings)
    right = _under_headings(item_ends, _shelf_headings(entries))
    return joined(
        [left, right], lines, caption=_caption(links, interactive), twin=twin, interactive=interactive
    )


def _strongest_links(entries: Sequence[_Entry]) -> list[_Link]:
    """Each item's largest parts, from few enough sources to draw. A like that its reason names is always one."""
    links: list[_Link] = []
    needed: set[str] = set()
    for place, entry in enumerate(entries):
        candidates = _candidates(entry.why)
        if not candidates:
            continue
        links += [_Link(place, part) for part in candidates]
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


def _standing(links: Sequence[_Link]) -> tuple[int, float]:
    """Where a source goes: level with the items that it leads to, so that few lines cross.

    Earlier orders stand above the likes, beside what is bought again. All else stands below them.
    """
    group = {"repeat": 0, "item": 1}.get(links[0].part.kind, 2)
    total = sum(link.part.share for link in links)
    return group, sum(link.place * link.part.share for link in links) / total


def _pixels(links: Sequence[_Link], entries: Sequence[_Entry], is_again: bool) -> float:
    """How thick a whole score is on one shelf. Each has its own scale, or repeats would dwarf the rules."""
    by_place: dict[int, float] = defaultdict(float)
    by_source: dict[str, float] = defaultdict(float)
    for place, part in links:
        if entries[place].is_again == is_again:
            by_place[place] += part.share
            by_source[part.key] += part.share
    return min(
        _ITEM_PIXELS / max(by_place.values(), default=1), _SOURCE_PIXELS / max(by_source.values(), default=1)
    )


def _line_tip(why: Explanation, part: Part) -> str:
    return f"{part.label} → {why.label}: {percent(part.share)} of its score. {why.sentence(part.row)}"


def _source_end(key: str, links: Sequence[_Link], entries: Sequence[_Entry]) -> End:
    place, part = max(links, key=lambda link: link.part.share)
    why = entries[place].why
    tip = f"{part.name}. That counts most for {why.label}: {percent(part.share)} of its score."
    tip = " ".join([tip, *sentences.weakenings(why.profile, part.row)])
    return End(key, shorten(part.label, _LABEL_LENGTH), part.color, tip)


def _item_end(key: str, entry: _Entry) -> End:
    why = entry.why
    label = shorten(why.label, _LABEL_LENGTH)
    return End(
        key,
        label,
        GREEN if entry.is_again else ORANGE,
        why.lead,
        {"item": str(why.item_id)},
        badge=entry.badge,
        figure=entry.move,
    )


def _click(why: Explanation, part: Part) -> dict[str, str]:
    return {"item": str(why.item_id), "part": part.key}


def _twin_sentence(why: Explanation, links: Sequence[_Link]) -> str:
    return f"{why.label}: " + "; ".join(f"{part.name}, {percent(part.share)}" for _, part in links) + "."


def _source_heading(part: Part, name: str, profile: Profile) -> str:
    words = profile.ratings.words
    if part.kind != "item":
        return "Out of habit" if part.kind == "repeat" else _OTHER_REASONS
    if profile.user is None:
        return f"Because {wording.you_liked(words)}"
    return f"Because {name} {words.one_liked}"


def _shelf_headings(entries: Sequence[_Entry]) -> list[str]:
    for_new = "New to you" if any(entry.is_again for entry in entries) else "Recommended"
    return ["Buy again" if entry.is_again else for_new for entry in entries]


def _under_headings(ends: Iterable[End], headings: Sequence[str]) -> list[End]:
    """A column in which each run of labels with one heading stands under it."""
    return [
        end if heading == above else end._replace(heading=heading)
        for end, heading, above in zip(ends, headings, ["", *headings], strict=False)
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
