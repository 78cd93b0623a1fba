"""Graphs built with pyvis and laid out here. Its HTML template is not used: it would run scripts in titles."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from rulerec.viz.fragments import TEMPLATES, macros
from rulerec.viz.theme import ASSETS, STYLE, tint

# Lines between columns leave and arrive level, so they run in the gaps and not behind other boxes.
LEVEL_LINE = {"enabled": True, "type": "cubicBezier", "forceDirection": "horizontal", "roundness": 0.85}

NO_LABEL = " "  # for an empty one, pyvis would show the node's id

# Pixels.
_GAP = 12
_LINE = 16
_PADDING = 10


class Graph(NamedTuple):
    """A network with its positions, and what is shown around it."""

    network: Any  # a pyvis Network
    height: int
    alt: str
    keys: dict[str, str]  # the legend: a name and the CSS of its sample
    narrowing: float = 1.0  # the factor by which the nodes' x may shrink on a phone
    is_wide: bool = False  # unreadable at a phone's width, so that it scrolls sideways there

    @property
    def legend(self) -> str:
        """The legend as HTML."""
        return macros.legend(self.keys)

    @property
    def data(self) -> dict[str, Any]:
        """What `drawNetwork` takes."""
        return {
            "nodes": self.network.nodes,
            "edges": self.network.edges,
            "height": self.height,
            "alt": self.alt,
            "narrowing": self.narrowing,
        }


def new_network() -> Any:
    """An empty pyvis Network."""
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
    return TEMPLATES.get_template("handouts/page.html").render(
        title=title, graph=graph, style=STYLE, script=script()
    )


def paint(color: str, fill: float) -> dict[str, str]:
    """A node's colors: a full border around a translucent fill."""
    return {"border": color, "background": tint(color, fill)}


def box_height(label: str) -> int:
    """The room that a box with this label needs in a column."""
    return _LINE * (label.count("\n") + 1) + _PADDING + _GAP
