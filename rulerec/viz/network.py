"""Graphs built with pyvis and laid out here. Its HTML template is not used: it would run scripts in titles."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from rulerec.viz.fragments import TEMPLATES, macros
from rulerec.viz.theme import ASSETS, STYLE, tint

# Lines between columns leave and arrive level, so they run in the gaps and not behind other boxes.
LEVEL_LINE = {"enabled": True, "type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.85}

_GAP = 12
_LINE = 16


class Graph(NamedTuple):
    network: Any  # a pyvis Network
    height: int
    alt: str
    keys: dict[str, str]  # the legend: a name and the CSS of its sample

    @property
    def legend(self) -> str:
        return macros.legend(self.keys)

    @property
    def data(self) -> dict[str, Any]:
        return {
            "nodes": self.network.nodes,
            "edges": self.network.edges,
            "height": self.height,
            "alt": self.alt,
        }


def new_network() -> Any:
    from pyvis.network import Network  # noqa: PLC0415 (it loads IPython, and the first page draws no graph)

    return Network(directed=True, font_color=False)  # undirected, pyvis takes quadratic time to add edges


@cache
def script() -> str:
    """vis-network, as bundled with pyvis, and our `drawNetwork`."""
    library = files("pyvis").joinpath("lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")
    own = (ASSETS / "network.js").read_text(encoding="utf-8")
    return f"{library.split('//# sourceMappingURL')[0]}\n;{own}"


def standalone_html(graph: Graph, title: str) -> str:
    """One file that opens offline."""
    return TEMPLATES.get_template("page.html").render(title=title, graph=graph, style=STYLE, script=script())


def paint(color: str, fill: float) -> dict[str, str]:
    return {"border": color, "background": tint(color, fill)}


def box_height(label: str) -> int:
    return _LINE * (label.count("\n") + 1) + 10 + _GAP


def in_columns(
    columns: Sequence[Sequence[Hashable]],
    links: Iterable[tuple[Hashable, Hashable]],
    heights: Mapping[Any, float],
    step: float,
) -> tuple[dict[Any, dict[str, float]], float]:
    """Positions for nodes in columns, each near the nodes it links to, and the height of the whole."""
    near: dict[Hashable, list[Hashable]] = {node: [] for column in columns for node in column}
    for source, target in links:
        near[source].append(target)
        near[target].append(source)
    ordered = [list(column) for column in columns]
    tallest = max((sum(heights[node] for node in column) for column in ordered), default=0)
    y: dict[Hashable, float] = {}

    def stack(column: list[Hashable]) -> None:
        slack = min((tallest - sum(heights[node] for node in column)) / max(len(column), 1), 40)
        top = -sum(heights[node] + slack for node in column) / 2
        for node in column:
            y[node] = top + (heights[node] + slack) / 2
            top += heights[node] + slack

    for column in ordered:
        stack(column)
    for column in [*ordered[::-1], *ordered] * 2:  # a few sweeps of the barycenter rule untangle most lines
        column.sort(key=lambda node: sum(y[other] for other in near[node] or [node]) / (len(near[node]) or 1))
        stack(column)
    places = {node: {"x": x * step, "y": y[node]} for x, column in enumerate(ordered) for node in column}
    return places, tallest
