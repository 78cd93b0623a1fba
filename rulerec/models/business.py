"""Domain knowledge added by hand, and its file. Nothing here knows a data set; `steering` binds it to one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, asdict, dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

import yaml

from rulerec.core.arrays import Id
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import DataError, SettingError
from rulerec.core.files import write_bytes
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings

ACTIONS = ("suggest", "boost", "block", "only")

MOST_RULES = 200
MOST_MENTIONS = 5_000  # of items and attribute values, over all rules
MOST_BYTES = 500_000
LONGEST_NAME = 100
FACTORS = 0.01, 100.0
LAST_RANK = 1_000

_LISTS = ("items", "values", "if_likes")
_SHAPE = (
    'A rules file holds "rules:" and then a list, such as "- {name: Recalled, action: block, items: [42]}".'
)


@dataclass(frozen=True)
class BusinessRule:
    """One named rule. It applies to the users who like all of `if_likes`, so by default to everyone.

    It is about some `items`, or about all whose `attribute` has one of the `values`:

    - "suggest" puts items at `rank` or better. A rank means the same in every model, which a score does not.
    - "boost" multiplies their scores by `factor`; below 1 it lowers them.
    - "block" keeps them off the list, and "only" keeps everything else off it.
    """

    name: str
    action: str
    items: tuple[Id, ...] = ()
    _: KW_ONLY
    attribute: str | None = None
    values: tuple[Id, ...] = ()
    if_likes: tuple[Id, ...] = ()
    rank: int | None = None
    factor: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not 0 < len(self.name.strip()) <= LONGEST_NAME:
            raise SettingError(f"Give each business rule a name of 1 to {LONGEST_NAME} characters.")
        for name in _LISTS:
            object.__setattr__(self, name, _texts(getattr(self, name)))
        if self.action == "suggest" and self.rank is None:
            object.__setattr__(self, "rank", 1)
        try:
            self._check()
        except SettingError as error:
            raise SettingError(f"Business rule “{self.name}”: {error}") from None
        # Plain numbers, since YAML cannot write NumPy's.
        object.__setattr__(self, "rank", self.rank and int(self.rank))
        object.__setattr__(self, "factor", self.factor and float(self.factor))

    def _check(self) -> None:
        check_choice("action", self.action, ACTIONS)
        by_attribute = self.attribute is not None or bool(self.values)
        if bool(self.items) == by_attribute:
            raise SettingError("name either some items, or an attribute and its values.")
        if by_attribute and not (isinstance(self.attribute, str) and self.values):
            raise SettingError("name both an attribute and at least one of its values.")
        if self.action == "suggest":
            check_count("rank", self.rank)
            if (self.rank or 0) > LAST_RANK:
                raise SettingError(f"rank may be {LAST_RANK:,} at most.")
            if by_attribute:
                raise SettingError("a suggestion names its items. To favor a whole group, boost it.")
            if set(self.items) & set(self.if_likes):
                raise SettingError(
                    "it suggests an item to those who like it already, and a rated item is never recommended."
                )
        elif self.rank is not None:
            raise SettingError("only a suggestion has a rank. Leave it out.")
        if self.action == "boost":
            low, high = FACTORS
            factor: Any = self.factor
            if isinstance(factor, bool) or not isinstance(factor, Real) or not low <= float(factor) <= high:
                raise SettingError(f"factor must be from {low:g} to {high:g}, such as 1.5; got {factor!r}.")
        elif self.factor is not None:
            raise SettingError("only a boost has a factor. Leave it out.")

    def describe(self, ratings: Ratings | None = None) -> str:
        """The rule as a sentence, with titles where the data has them."""

        def titles(item_ids: tuple[Id, ...]) -> str:
            named = [ratings.label(i) if ratings and ratings.has_item(i) else f"item {i}" for i in item_ids]
            return " and ".join(named if len(named) < 5 else [*named[:3], f"{len(named) - 3:,} more"])

        what = titles(self.items) or f"items listed under {' or '.join(self.values)} ({self.attribute})"
        deed = {
            "suggest": f"suggest {what} " + ("first" if self.rank == 1 else f"at rank {self.rank} or better"),
            "boost": f"multiply by {self.factor or 1:g} the score of {what}",
            "block": f"never recommend {what}",
            "only": f"recommend only {what}",
        }[self.action]
        if self.if_likes:
            return f"If the user likes {titles(self.if_likes)}, {deed}."
        return f"{deed[0].upper()}{deed[1:]}."


@dataclass(frozen=True)
class BusinessRules:
    """Rules with distinct names. Each edit returns a new collection; `model.with_rules` puts one to work."""

    rules: tuple[BusinessRule, ...] = ()

    def __post_init__(self) -> None:
        rules = tuple(self.rules) if isinstance(self.rules, Iterable) else (self.rules,)
        if not all(isinstance(rule, BusinessRule) for rule in rules):
            raise SettingError("Pass a list of rr.BusinessRule, or read text with BusinessRules.from_yaml.")
        if len(rules) > MOST_RULES:
            raise SettingError(
                f"There may be {MOST_RULES} business rules at most. Let one name several items."
            )
        if sum(len(getattr(rule, name)) for rule in rules for name in _LISTS) > MOST_MENTIONS:
            raise SettingError(
                f"Business rules may name {MOST_MENTIONS:,} items and values at most. Select by an attribute."
            )
        for name, times in Counter(rule.name for rule in rules).items():
            if times > 1:
                raise SettingError(f"Two business rules are named “{name}”. Give each a name of its own.")
        object.__setattr__(self, "rules", rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[BusinessRule]:
        return iter(self.rules)

    def add(self, *rules: BusinessRule) -> BusinessRules:
        return BusinessRules((*self.rules, *rules))

    def without(self, name: str) -> BusinessRules:
        return self.replace(name)

    def replace(self, name: str, *rules: BusinessRule) -> BusinessRules:
        """Put other rules in the place of the named one."""
        for place, rule in enumerate(self.rules):
            if rule.name == name:
                return BusinessRules((*self.rules[:place], *rules, *self.rules[place + 1 :]))
        raise SettingError(f"No business rule is named “{name}”. Check the spelling.")

    def to_yaml(self) -> str:
        entries = [
            {key: list(value) if key in _LISTS else value for key, value in asdict(rule).items() if value}
            for rule in self.rules
        ]
        text = yaml.safe_dump(
            {"rules": entries}, sort_keys=False, default_flow_style=None, allow_unicode=True
        )
        _check_size(len(text.encode()))  # what is written can be read again
        return text

    @classmethod
    def from_yaml(cls, text: str | bytes) -> BusinessRules:
        """Every id is read as the text it is, so 007 is not 7 and NO is not false."""
        if not isinstance(text, str | bytes):
            raise SettingError(
                "from_yaml takes the text of a rules file. For a path, use BusinessRules.load."
            )
        _check_size(len(text))
        try:
            document = yaml.load(text, _TextLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            where = f" at line {mark.line + 1}" if mark else ""
            problem = getattr(error, "problem", None) or "it is not plain UTF-8 text"
            raise DataError(f"The rules file cannot be read{where}: {problem}. {_SHAPE}") from error
        if not document:
            raise DataError(
                "The rules file is empty, so its rules may have been lost. For none, write “rules: []”."
            )
        if not isinstance(document, dict) or list(document) != ["rules"]:
            raise DataError(f"This is not a rules file. {_SHAPE}")
        entries = document["rules"] or []
        if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
            raise DataError(f"“rules” is not a list of rules. {_SHAPE}")
        return cls(tuple(_rule(place, entry) for place, entry in enumerate(entries, 1)))

    def save(self, path: str | Path) -> None:
        write_bytes(self.to_yaml().encode(), path)

    @classmethod
    def load(cls, path: str | Path) -> BusinessRules:
        try:
            with Path(path).open("rb") as file:
                return cls.from_yaml(file.read(MOST_BYTES + 1))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise DataError(f"A rules file may hold {MOST_BYTES // 1000} kB at most. Select by an attribute.")


def _texts(given: Any) -> tuple[str, ...]:
    """One id or several, as distinct texts. A set has no order of its own, so it is sorted."""
    if given is None:
        return ()
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = dict.fromkeys(map(id_text, several))
    return tuple(sorted(texts) if isinstance(given, set | frozenset) else texts)


def _rule(place: int, entry: dict[str, Any]) -> BusinessRule:
    known = [field.name for field in fields(BusinessRule)]
    for key, value in entry.items():
        if key not in known:
            raise DataError(f"Rule {place} has the unknown key “{key}”. Use {', '.join(known)}.")
        parts = value if key in _LISTS and isinstance(value, list) else [value]
        if not all(isinstance(part, str) for part in parts):
            raise DataError(f"Rule {place}: “{key}” takes {'a flat list' if key in _LISTS else 'one value'}.")
    if entry.get("if_likes") == "":
        raise DataError(
            f"Rule {place}: “if_likes” is blank. Name the likes, or delete the line to mean everybody."
        )
    given = {key: value for key, value in entry.items() if value}
    if missing := [key for key in ("name", "action") if key not in given]:
        raise DataError(f"Rule {place} has no {missing[0]}. {_SHAPE}")
    for key, number in (("rank", int), ("factor", float)):
        try:
            given |= {key: number(given[key])} if key in given else {}
        except ValueError:
            raise DataError(f"Rule {place}: write “{key}” as a plain number, such as 2.") from None
    return BusinessRule(**given)


class _TextLoader(yaml.BaseLoader):
    """Builds only text, lists and mappings, and refuses what lets a small file grow or lose a line."""

    _depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if isinstance(event, yaml.AliasEvent) or self._depth > 5:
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
