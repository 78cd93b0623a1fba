"""The YAML file of business rules, to and from one plain mapping for each rule."""

from typing import Any

import yaml

from rulerec.core.errors import DataError

MOST_BYTES = 500_000
LISTS = ("items", "values", "if_likes")  # the keys that take several values

_NUMBERS = {"rank": int, "factor": float}
_KEYS = ("name", "action", "items", "attribute", "values", "if_likes", *_NUMBERS)
_DEEPEST = 5  # levels of nesting
_SHAPE = (
    'A rules file holds "rules:" and then a list, such as "- {name: Recalled, action: block, items: [42]}".'
)


def dump(rules: list[dict[str, Any]]) -> str:
    """The text of a file. What is not set is left out."""
    entries = [
        {key: list(value) if key in LISTS else value for key, value in rule.items() if value}
        for rule in rules
    ]
    text = yaml.safe_dump({"rules": entries}, sort_keys=False, default_flow_style=None, allow_unicode=True)
    _check_size(len(text.encode()))  # what is written can be read again
    return text


def parse(text: str | bytes) -> list[dict[str, Any]]:
    """The arguments of each rule in a file's text."""
    _check_size(len(text))
    document = _document(text)
    if not document:
        raise DataError(
            "The rules file is empty, so its rules may have been lost. For none, write “rules: []”."
        )
    if not isinstance(document, dict) or list(document) != ["rules"]:
        raise DataError(f"This is not a rules file. {_SHAPE}")
    entries = document["rules"] or []
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise DataError(f"“rules” is not a list of rules. {_SHAPE}")
    return [_arguments(place, entry) for place, entry in enumerate(entries, 1)]


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(f"A rules file may hold {MOST_BYTES // 1000} kB at most. Select by an attribute.")


def _document(text: str | bytes) -> Any:
    try:
        return yaml.load(text, _TextLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it is not plain UTF-8 text"
        raise DataError(f"The rules file cannot be read{where}: {problem}. {_SHAPE}") from error


def _arguments(place: int, entry: dict[str, Any]) -> dict[str, Any]:
    # Passed over like any other blank, it would turn a rule for a few people into one for everybody.
    if entry.get("if_likes") == "":
        raise DataError(
            f"Rule {place}: “if_likes” is blank. Name the likes, or delete the line to mean everybody."
        )
    given = {key: _value(place, key, value) for key, value in entry.items() if value or key not in _KEYS}
    for key in ("name", "action"):
        if key not in given:
            raise DataError(f"Rule {place} has no {key}. {_SHAPE}")
    return given


def _value(place: int, key: str, value: Any) -> Any:
    if key not in _KEYS:
        raise DataError(f"Rule {place} has the unknown key “{key}”. Use {', '.join(_KEYS)}.")
    parts = value if key in LISTS and isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise DataError(f"Rule {place}: “{key}” takes {'a flat list' if key in LISTS else 'one value'}.")
    try:
        return _NUMBERS[key](value) if key in _NUMBERS else value
    except ValueError:
        raise DataError(f"Rule {place}: write “{key}” as a plain number, such as 2.") from None


class _TextLoader(yaml.BaseLoader):
    """Builds only text, lists and mappings, and refuses what lets a small file grow or lose a line."""

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent) or self._depth > _DEEPEST:
            problem = "aliases and deep nesting are not allowed"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        return node

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping
