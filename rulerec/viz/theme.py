"""One visual language. The colors stay apart for color-blind people and read on light and dark alike."""

import re
from html import escape
from pathlib import Path
from typing import Any

ASSETS = Path(__file__).parent / "assets"

_ASIDE = re.compile(r"(?<=\S) \([^()]*\)$")
_ARTICLE = re.compile(r"^(The|An?) ")

BLUE = "#2f7ed8"  # what the user likes or holds
PALE_BLUE = "#93b9e4"  # what they rated without liking it
ORANGE = "#e69500"  # what is recommended
GRAY = "#8a94a6"  # base rates, and everything in the background
GREEN = "#14a07a"  # rules, neighbors and repeat purchases
PURPLE = "#c66fa8"  # added by hand, or by the EFIG
RED = "#d5541c"  # what counts against
VIOLET = "#8a6fe0"  # what is in demand now

KIND_COLORS = {
    "item": BLUE,
    "rule": GREEN,
    "weighted": GREEN,
    "vote": GREEN,
    "popular": GRAY,
    "chance": GRAY,
    "business": PURPLE,
    "repeat": GREEN,
    "trend": VIOLET,
}

_COLORS = {"blue": BLUE, "orange": ORANGE, "gray": GRAY, "green": GREEN, "purple": PURPLE, "red": RED}


def _style() -> str:
    """The colors as CSS variables, the basic styles, then those of each picture. app.css is for the app alone."""
    variables = "".join(f"--rr-{name}:{color};" for name, color in _COLORS.items())
    pictures = [path for path in sorted(ASSETS.rglob("*.css")) if path.stem not in ("style", "app")]
    sheets = [path.read_text(encoding="utf-8") for path in [ASSETS / "style.css", *pictures]]
    return f":root{{{variables}}}" + "".join(sheets)


STYLE = _style()


def tint(color: str, opacity: float) -> str:
    """A translucent fill, under which the page's own text color stays readable in both themes."""
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def shorten(text: str, length: int = 40) -> str:
    """Drops trailing brackets, then words from the middle, since the titles of a series differ at the end."""
    while len(text) > length and _ASIDE.search(text):
        text = _ASIDE.sub("", text)
    if len(text) <= length:
        return text

    # The parts of a series differ in their subtitles, so those stay whole where they can.
    series, _, subtitle = text.replace(" - ", ": ").rpartition(": ")
    series, subtitle = _ARTICLE.sub("", series), _ARTICLE.sub("", subtitle)
    room = length - len(subtitle) - 1
    if series and room >= 4:
        return f"{_start_of(series, room)}…{subtitle}"

    # Each side keeps whole words if it can, and is cut inside a word otherwise.
    _, _, whole_words = text[-(length // 2 + 1) :].partition(" ")
    tail = whole_words or text[-(length // 3) :]
    return f"{_start_of(text, length - len(tail) - 1)}…{tail.lstrip(' -')}"


def _start_of(text: str, length: int) -> str:
    whole_words, _, _ = f"{text} "[: length + 1].rpartition(" ")
    return (whole_words or text[:length]).rstrip(" :,-")


def plotly_text(text: str) -> str:
    """Users' text for a tick, label or hover: Plotly would draw its tags and fill in its %{fields}."""
    return escape(text, quote=False).replace("%{", "%&#123;")


def layout(height: int, **overrides: Any) -> dict[str, Any]:
    """The layout that every figure starts from."""
    return {
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "font": {"size": 14},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.0, "x": 0},
        "hoverlabel": {"align": "left"},
        **overrides,
    }
