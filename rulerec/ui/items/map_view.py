"""Shows the map of items, with what the visitor has chosen marked on it. assets/items/item_map.js is the other end."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from rulerec.core.arrays import Id
from rulerec.data.ratings import Ratings
from rulerec.ui.common import components
from rulerec.viz.items.item_map import Drawing, macros

_MARKUP = """<div class="rr-map">
<svg role="img"><g></g><g class="rr-marks"></g><g class="rr-labels"></g><g class="rr-pointed"></g></svg>
<div class="rr-zoom"><button aria-label="Zoom in">+</button><button aria-label="Zoom out">−</button><button
aria-label="Show all of the map">All</button></div>
<div class="rr-map-tip" hidden><b></b><span></span></div>
</div>"""


@dataclass
class Marks:
    """What is marked on the map. Items that are not on it are passed over."""

    chosen: Id | None = None
    partners: Sequence[Id] = ()  # of the chosen item
    group: int | None = None
    liked: Sequence[Id] = ()
    recommended: Sequence[Id] = ()  # best first


def places_of(drawing: Drawing, item_ids: Iterable[Id | None]) -> list[int]:
    """Where in `drawing.dots` these items are. Those that are not on the map are left out."""
    place_of = {dot.id: place for place, dot in enumerate(drawing.dots)}
    return [
        place_of[str(item_id)] for item_id in item_ids if item_id is not None and str(item_id) in place_of
    ]


def show(
    drawing: Drawing, ratings: Ratings, counted: str, marks: Marks, on_pick: Callable[[str], None]
) -> None:
    """Draw the map of `ratings`, whose counts are of `counted`, such as "orders". A click gives an item's id."""
    land = ratings.derived.get("map for the app", lambda: _land(drawing))
    data = land | _marked(drawing, marks) | {"counted": counted}
    components.show("items/item_map", _MARKUP, key="item_map", data=data, on={"picked": on_pick})


def _land(drawing: Drawing) -> dict[str, Any]:
    """What stays the same while the data does."""
    fields = ("name", "lines", "color", "x", "y")
    return {
        "land": str(macros.land(drawing)),
        "width": drawing.width,
        "height": drawing.height,
        "alt": drawing.alt,
        "dots": [dot._asdict() for dot in drawing.dots],
        "islands": [{name: getattr(island, name) for name in fields} for island in drawing.islands],
    }


def _marked(drawing: Drawing, marks: Marks) -> dict[str, Any]:
    """The marks, by the places of their dots."""
    chosen, partners = places_of(drawing, [marks.chosen]), places_of(drawing, marks.partners)
    members = [place for place, dot in enumerate(drawing.dots) if dot.group == marks.group]
    # In the order in which they get their labels.
    by_role = {
        "chosen": chosen,
        "recommended": places_of(drawing, marks.recommended),
        "partner": partners,
        "liked": sorted(places_of(drawing, marks.liked)),
        "member": members,
    }
    roles: dict[int, list[str]] = {}
    for role, places in by_role.items():
        for place in places:
            roles.setdefault(place, []).append(role)
    rank_of = {str(item_id): rank for rank, item_id in enumerate(marks.recommended, 1)}
    return {
        "roles": roles,
        "order": list(roles),
        "ranks": {place: rank_of[drawing.dots[place].id] for place in by_role["recommended"]},
        "spokes": [[center, partner] for center in chosen for partner in partners],
        "muted": bool(marks.liked or marks.recommended),
        "framed": chosen + partners or members,
        "subject": repr((marks.chosen, marks.group)),  # the view moves only when this changes
    }
