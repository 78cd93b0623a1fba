"""Writes docs/reference from the public names' docstrings: python -m scripts.make_reference"""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from docstring_parser import Docstring, DocstringParam, DocstringStyle, parse
from propcache import cached_property

import rulerec as rr
from rulerec.core.home import HOME

_PUBLIC = dir(rr)  # the lazy loader lists just the public names
FOLDER = HOME / "docs" / "reference"

# A page for each package that public names come from.
_TITLES = {
    "data": "Data",
    "models": "Models",
    "explain": "Answers",
    "discover": "Rules that hold, and items",
    "mining": "Mining",
    "evaluation": "Evaluation",
    "export": "Files",
    "core": "Errors",
}
_PREFACE = (
    "Generated from the docstrings by `python -m scripts.make_reference`. The examples start from "
    "`import rulerec as rr`, with pandas as `pd` and NumPy as `np`. [The library](../api.md) is the guide."
)


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    names_by_package = defaultdict(list)
    for name in sorted(_PUBLIC, key=_bases_first):
        package = getattr(rr, name).__module__.split(".")[1]
        names_by_package["data" if package == "importing" else package].append(name)
    return {f"{package}.md": _page(_TITLES[package], names) for package, names in names_by_package.items()}


def _bases_first(name: str) -> tuple[int, str]:
    """A base class comes first on its page, since the others refer to it."""
    thing = getattr(rr, name)
    exported = [getattr(rr, other) for other in _PUBLIC]
    heirs = sum(inspect.isclass(other) and thing in other.__mro__[1:] for other in exported)
    return -heirs, name.casefold()


def _page(title: str, names: list[str]) -> str:
    blocks = [f"# Reference: {title}", _PREFACE, " · ".join(f"[{name}](#{name.lower()})" for name in names)]
    described: dict[Any, str] = {}  # each member, and the class under which it stands
    for name in names:
        thing = getattr(rr, name)
        blocks += [f"## {name}", *_entry(f"rr.{name}", thing)]
        if inspect.isclass(thing):
            blocks += _members(thing, described)
    return "\n\n".join(blocks) + "\n"


def _members(cls: type, described: dict[Any, str]) -> Iterator[str]:
    """The properties as a table, then the methods. What stands under another class is referred to."""
    members = {name: inspect.getattr_static(cls, name) for name in dir(cls) if not name.startswith("_")}
    members = {name: member for name, member in members.items() if _is_our_member(member)}
    new = {name: member for name, member in members.items() if member not in described}
    for owner in dict.fromkeys(described[member] for member in members.values() if member in described):
        shared = [f"`{name}`" for name, member in members.items() if described.get(member) == owner]
        yield f"As in [{owner}](#{owner.lower()}): {', '.join(shared)}."
    described.update(dict.fromkeys(new.values(), cls.__name__))

    properties = {
        name: member for name, member in new.items() if isinstance(member, property | cached_property)
    }
    if properties:
        yield _table(
            "Property",
            [(f"`{name}`", _parsed(member).short_description) for name, member in properties.items()],
        )
    for name in new:
        if name not in properties:
            yield f"### {cls.__name__}.{name}"
            yield from _entry(name, getattr(cls, name))


def _is_our_member(member: Any) -> bool:
    if isinstance(member, property | cached_property):
        return True
    return inspect.isroutine(member) and getattr(member, "__module__", "").startswith("rulerec")


def _parsed(thing: Any) -> Docstring:
    return parse(inspect.getdoc(thing) or "", DocstringStyle.NUMPYDOC)


def _entry(name: str, thing: Any) -> Iterator[str]:
    doc = _parsed(thing)
    parameters = [each for each in doc.params if each.args[0] == "param"]
    attributes = [each for each in doc.params if each.args[0] == "attribute"]
    if parameters or not inspect.isclass(thing):
        yield f"`{name}{_signature(thing)}`"
    yield from filter(None, [doc.short_description, doc.long_description])
    for heading, rows in (("Parameter", parameters), ("Attribute", attributes)):
        if rows:
            yield _table(heading, [(_named(row), row.description) for row in rows])
    for result in doc.many_returns:
        verb = "Yields" if result.is_generator else "Returns"
        yield f"**{verb}** {result.type_name}. {result.description or ''}".strip()
    for error in doc.raises:
        yield f"**Raises** `{error.type_name}`. {error.description}"
    examples = (inspect.getdoc(thing) or "").partition("Examples\n--------\n")[2]
    for paragraph in filter(None, examples.split("\n\n")):
        yield f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph


def _named(parameter: DocstringParam) -> str:
    name = f"`{parameter.arg_name}`"
    return f"{name}: {parameter.type_name}" if parameter.type_name else name


def _signature(thing: Any) -> str:
    """Without annotations, which the table gives in plain words."""
    signature = inspect.signature(thing)
    bare = [
        each.replace(annotation=each.empty) for each in signature.parameters.values() if each.name != "self"
    ]
    text = str(signature.replace(parameters=bare, return_annotation=signature.empty))
    return re.sub(r"=<[^>]*>", "=...", text)


def _table(heading: str, rows: list[tuple[str, str | None]]) -> str:
    lines = [f"| {heading} | Meaning |", "|---|---|"]
    for row in rows:
        cells = [" ".join((cell or "").split()).replace("|", r"\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
