"""The scatter of the Rules page, and the box that is dragged on it, which the link holds as bounds on measures."""

import math

import streamlit as st

from rulerec.mining.measures import MEASURES
from rulerec.models.rule_sets.rules import Rules
from rulerec.models.rule_sets.selection import Selection
from rulerec.ui.app import link
from rulerec.ui.common import components, widgets
from rulerec.viz.rules.rule_colors import short_text
from rulerec.viz.rules.rule_scatter import Axis, scatter

_MARKUP = """<div class="rr-scatter"><canvas role="img"></canvas><div class="rr-axes" aria-hidden="true"></div>
<div class="rr-brush" hidden></div><div class="rr-hover" hidden></div></div>"""


def box_bounds(rules: Rules) -> dict[str, float]:
    """The dragged box as arguments of `RuleTable.filter`. In the link, each is a text such as "min_lift:2.5"."""
    known = {f"{end}_{name}" for end in ("min", "max") for name in rules.table.rankings}
    try:
        bounds = {name: float(value) for name, value in (text.split(":") for text in link.texts("box"))}
        if known.issuperset(bounds) and all(map(math.isfinite, bounds.values())):
            return bounds
    except ValueError:
        pass
    link.reject("box", "The link’s selection does not fit these rules, so it was left out.")
    return {}


def box_text(bounds: dict[str, float]) -> str:
    """As in "lift from 2 to 4, confidence up to 30%"."""
    parts = []
    for name in dict.fromkeys(bound.partition("_")[2] for bound in bounds):
        measure = MEASURES[name]
        low, high = (bounds.get(f"{end}_{name}") for end in ("min", "max"))
        words = [measure.title.lower()]
        if low is not None:
            words += ["from", short_text(measure, low)]
        if high is not None:
            words += ["up to" if low is None else "to", short_text(measure, high)]
        parts.append(" ".join(words))
    return "; ".join(parts)


def draw(rules: Rules, selection: Selection, bounds: dict[str, float]) -> None:
    """The choice of axes and color, and the picture of all rows."""
    titles = {name: MEASURES[name].title for name in rules.table.rankings}
    chosen = []
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, label, default in zip(
            ("x", "y", "color"), ("Across", "Up", "Color"), rules.axes, strict=True
        ):
            options = {option: f"{label}: {title}" for option, title in titles.items()}
            chosen.append(widgets.select(name, label, options, default, label_visibility="collapsed"))
        log = widgets.toggle("log", "Log scale", default=True)

    x, y, color = chosen
    picture = selection.cached(
        ("scatter", x, y, color, log), lambda: scatter(selection.table, rules.ratings, x, y, color, log)
    )

    def store(box: list[float]) -> None:
        link.put(box=_as_texts(box, picture.x, picture.y) if box else None)

    about = f"All {len(selection):,} rules. A large mark is many, colored as its best. Drag to select."
    data = {"drawing": picture.drawing, "box": _as_places(bounds, picture.x, picture.y), "alt": about}
    with st.container(gap=None):
        widgets.html(f'<div class="rr-over-scatter">{picture.legend}<p class="rr-muted">{about}</p></div>')
        components.show("rules/rule_scatter", _MARKUP, key="rule_scatter", data=data, on={"dragged": store})


def _as_texts(box: list[float], x: Axis, y: Axis) -> list[str]:
    """A box of places as the link holds it. A side on the picture's edge is open."""
    sides = zip(("min", "max", "min", "max"), (x, x, y, y), box, strict=True)
    bounds = {f"{end}_{axis.name}": axis.value(place) for end, axis, place in sides}
    return [f"{name}:{value:g}" for name, value in bounds.items() if math.isfinite(value)]


def _as_places(bounds: dict[str, float], x: Axis, y: Axis) -> list[float] | None:
    if not bounds:
        return None
    return [
        float(axis.places(bounds.get(f"{end}_{axis.name}", open_end)))
        for axis in (x, y)
        for end, open_end in (("min", -math.inf), ("max", math.inf))
    ]
