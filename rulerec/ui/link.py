"""The visitor's choices. They live in the session, follow from page to page, and are mirrored in the URL.

Read a choice with `text`, `texts`, `choice`, `number` or `flag`, and tie a widget to it with `bind`:

    size = link.number("size", 30, 1, 100)
    st.slider("Size", 1, 100, **link.bind("size", size))

The URL holds the choices that the current page has read. A value that makes no sense is dropped, with a message.
"""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

N = TypeVar("N", int, float)
T = TypeVar("T")


@dataclass
class _Link:
    values: dict[str, list[str]] = field(default_factory=dict)
    written: dict[str, list[str]] = field(default_factory=dict)  # the URL as we last left it
    read: set[str] = field(default_factory=set)
    changed: bool = False
    followed: bool = False  # this run came from a URL, and not from a click
    problems: list[str] = field(default_factory=list)
    turns: Counter[str] = field(default_factory=Counter)


def _link() -> _Link:
    return st.session_state.setdefault("link", _Link())


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def take_from_url() -> None:
    """Adopt a URL that the visitor brought: a new link, or the back button. A change of page arrives empty."""
    link, url = _link(), _url()
    link.followed = bool(url) and url != link.written and not link.changed
    if link.followed:
        link.values = {name: values for name, values in link.values.items() if name not in link.written} | url
    link.read, link.changed, link.problems = set(), False, []


def write_to_url() -> None:
    link = _link()
    link.changed = False
    link.written = {name: values for name, values in link.values.items() if name in link.read}
    if link.written != _url():
        st.query_params.from_dict(link.written)


def put(**choices: Any) -> None:
    """Set choices. A list sets several values, and None or an empty list removes the choice."""
    link = _link()
    link.changed = True
    for name, value in choices.items():
        values = value if isinstance(value, list | tuple) else [] if value is None else [value]
        link.values[name] = [str(int(v) if isinstance(v, bool) else v) for v in values]
        if not values:
            del link.values[name]


def turn(name: str, value: Any) -> None:
    """`put` for a choice that keys can move quickly. Its widget is replaced, as it would report a stale value."""
    put(**{name: value})
    _link().turns[name] += 1


def clear(keep: Collection[str] = ()) -> None:
    put(**{name: None for name in _link().values if name not in keep})


def reject(name: str, message: str) -> None:
    """Drop a choice that cannot be followed, and say so if it came in a link. A click may just have outdated it."""
    _link().values.pop(name, None)
    if _link().followed:
        _link().problems.append(message)


def problems() -> list[str]:
    return _link().problems


def texts(name: str) -> list[str]:
    _link().read.add(name)
    return _link().values.get(name, [])


def text(name: str, default: str = "") -> str:
    return (texts(name) or [default])[-1]


def choice(name: str, options: Collection[T], default: T) -> T:
    """The option whose text the link holds."""
    if not texts(name):
        return default
    for option in options:
        if str(option) == text(name):
            return option
    reject(name, f"The link’s {name}={text(name)[:60]} is not one of the choices here, so it was left out.")
    return default


def number(name: str, default: N, low: float, high: float) -> N:
    if not texts(name):
        return default
    try:
        if low <= (value := type(default)(text(name))) <= high:
            return value
    except ValueError:
        pass
    reject(
        name,
        f"The link’s {name}={text(name)[:60]} is not a number from {low:g} to {high:g}, so it was left out.",
    )
    return default


def flag(name: str, default: bool = False) -> bool:
    return bool(choice(name, (0, 1), int(default)))


def bind(name: str, value: Any, then: Callable[[], None] | None = None) -> dict[str, Any]:
    """Keyword arguments that make a widget show `value` and store its changes under `name`."""
    turns = _link().turns[name]
    key = f"link_{name}_{turns}" if turns else f"link_{name}"
    st.session_state[key] = value

    def store() -> None:
        if _link().turns[name] == turns:
            put(**{name: st.session_state[key]})
            if then:
                then()

    return {"key": key, "on_change": store}
