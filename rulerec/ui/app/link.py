"""The visitor's choices. They live in the session, follow from page to page, and are mirrored in the URL.

Read a choice with `text`, `texts`, `choice`, `number` or `flag`, and connect a widget to it with `bind`:

    size = link.number("size", 30, 1, 100)
    st.slider("Size", 1, 100, **link.bind("size", size))

The URL holds the choices that the current page has read. A value that makes no sense is dropped, with a message.
A choice that only makes sense beside another is declared with `tie`, and is forgotten when that one changes.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

N = TypeVar("N", int, float)
T = TypeVar("T")

_LONGEST_QUOTE = 60  # characters of a link's value that a message repeats


@dataclass
class _Link:
    """One session's choices. Each is a list of texts, as in a URL."""

    values: dict[str, list[str]] = field(default_factory=dict)
    written: dict[str, list[str]] = field(default_factory=dict)  # the URL as we last left it
    read: set[str] = field(default_factory=set)  # the names that this run has asked for
    changed: bool = False  # a choice was made since the URL was written
    brought: set[str] = field(default_factory=set)  # the names in the URL, if this run came from one
    problems: list[str] = field(default_factory=list)
    turns: Counter[str] = field(default_factory=Counter)  # how often `turn` has replaced each widget
    dependents: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    page: str = ""  # the one that this run draws
    is_finished: bool = False  # this run has reached its end
    shown: dict[str, tuple] = field(default_factory=dict)  # by a widget's key, its value and its options
    shown_before: dict[str, tuple] = field(default_factory=dict)  # the same, where the browser still has it


def _link() -> _Link:
    try:
        return st.session_state["link"]
    except KeyError:
        return st.session_state.setdefault("link", _Link())


def _url() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def take_from_url(page: str) -> None:
    """Adopt a URL that the visitor brought: a new link, or the back button. A change of page arrives empty."""
    link, url = _link(), _url()
    is_new = bool(url) and url != link.written and not link.changed
    if is_new:
        of_other_pages = {name: values for name, values in link.values.items() if name not in link.written}
        link.values = of_other_pages | url
    link.brought = set(url) if is_new else set()
    link.read = set()
    link.changed = False
    link.problems = []
    link.shown_before = link.shown if link.is_finished and link.page == page else {}
    link.shown = {}
    link.page = page
    link.is_finished = False


def write_to_url() -> None:
    """Mirror the choices that this run has read."""
    link = _link()
    link.changed = False
    link.is_finished = True
    link.written = {name: values for name, values in link.values.items() if name in link.read}
    if link.written != _url():
        st.query_params.from_dict(link.written)


def brought() -> set[str]:
    """The names in the URL that started this run. After a click there are none."""
    return _link().brought


def tie(*names: str, to: str | Collection[str]) -> None:
    """Forget these choices whenever `put` changes one of those that they are tied `to`."""
    for parent in [to] if isinstance(to, str) else to:
        _link().dependents[parent].update(names)


def forget_tied(name: str) -> None:
    """Forget the choices that are tied to this one, and those tied to them in turn."""
    link = _link()
    waiting, forgotten = set(link.dependents[name]), {name}
    while waiting:
        dependent = waiting.pop()
        link.values.pop(dependent, None)
        forgotten.add(dependent)
        waiting |= link.dependents[dependent] - forgotten


def put(**choices: Any) -> None:
    """Set choices. A list sets several values, and None or an empty list removes the choice."""
    link = _link()
    link.changed = True
    new = {name: _as_texts(value) for name, value in choices.items()}
    # Forget first, so that a choice that is given together with its parent stays.
    for name in [name for name, values in new.items() if values != link.values.get(name, [])]:
        forget_tied(name)
    for name, values in new.items():
        if values:
            link.values[name] = values
        else:
            link.values.pop(name, None)


def suppose(name: str, value: Any) -> None:
    """Write down the default of a choice that the link left open. That is no change, so what is tied to it stays."""
    _link().values[name] = _as_texts(value)


def _as_texts(value: Any) -> list[str]:
    if value is None:
        return []
    several = value if isinstance(value, list | tuple) else [value]
    return [str(int(one) if isinstance(one, bool) else one) for one in several]


def turn(name: str, value: Any) -> None:
    """`put` for a choice that keys can move quickly. Its widget is replaced, as it would report a stale value."""
    put(**{name: value})
    _link().turns[name] += 1


def clear() -> None:
    """Forget every choice."""
    put(**dict.fromkeys(_link().values))


def reject(name: str, message: str) -> None:
    """Drop a choice that cannot be followed, and say so if it came in a link. A click may just have outdated it."""
    _link().values.pop(name, None)
    if _link().brought:
        warn(message)


def warn(message: str) -> None:
    """Show a message above the page, in this run."""
    if message not in _link().problems:
        _link().problems.append(message)


def problems() -> list[str]:
    """What this run has to say about choices that it could not follow."""
    return _link().problems


def texts(name: str) -> list[str]:
    """All the values of a choice."""
    link = _link()
    link.read.add(name)
    return link.values.get(name, [])


def text(name: str, default: str = "") -> str:
    """The value of a choice. Of several, the last counts."""
    return (texts(name) or [default])[-1]


def quoted(name: str) -> str:
    """The start of a choice's value, for a message."""
    return text(name)[:_LONGEST_QUOTE]


def choice(name: str, options: Collection[T], default: T) -> T:
    """The option whose text the link holds."""
    given = texts(name)
    if not given:
        return default
    for option in options:
        if str(option) == given[-1]:
            return option
    reject(name, f"The link’s {name}={quoted(name)} is not one of the choices here, so it was left out.")
    return default


def number(name: str, default: N, low: float = -math.inf, high: float = math.inf) -> N:
    """A finite number of the same type as `default`, from `low` to `high`."""
    if not texts(name):
        return default
    try:
        value = type(default)(text(name))
        if math.isfinite(value) and low <= value <= high:
            return value
    except (ValueError, OverflowError):
        pass
    bounds = f" from {low:g}" if math.isfinite(low) else ""
    bounds += f" to {high:g}" if math.isfinite(high) else ""
    reject(name, f"The link’s {name}={quoted(name)} is not a number{bounds}, so it was left out.")
    return default


def flag(name: str, default: bool = False) -> bool:
    """A choice that is 0 or 1."""
    return bool(choice(name, (0, 1), int(default)))


def bind(
    name: str, value: Any, then: Callable[[], None] | None = None, *, options: object = None
) -> dict[str, Any]:
    """Keyword arguments that make a widget show `value` and store its changes under `name`.

    `then` is called after a change is stored. `options` are as for `show_in`.
    """
    turns = _link().turns[name]
    key = f"link_{name}_{turns}" if turns else f"link_{name}"
    show_in(key, value, options)

    def store() -> None:
        if _link().turns[name] == turns:
            put(**{name: st.session_state[key]})
            if then:
                then()

    return {"key": key, "on_change": store}


def show_in(key: str, value: Any, options: object = None) -> None:
    """Make the widget with this key show a value.

    Each time that a widget is sent its value, the browser draws all its options again. Given the `options`,
    with their labels, this spares it that for as long as they and the value stay the same.
    """
    link = _link()
    link.shown[key] = value, options
    is_unchanged = options is not None and link.shown_before.get(key) == link.shown[key]
    if not (is_unchanged and key in st.session_state and st.session_state[key] == value):
        st.session_state[key] = value
