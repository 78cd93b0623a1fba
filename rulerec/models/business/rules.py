"""Domain knowledge added by hand. What the rules do to scores is in `steering`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, asdict, dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rulerec.core import wording
from rulerec.core.arrays import Id, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import DataError, SettingError
from rulerec.core.files import FilePath, as_path, write_bytes
from rulerec.core.messages import Setting
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings
from rulerec.models.business import yaml_file
from rulerec.models.business.attributes import having
from rulerec.models.business.yaml_file import LISTS, MOST_BYTES

ACTIONS = ("suggest", "boost", "block", "only")

MOST_RULES = 200
MOST_MENTIONS = 5_000  # of items and attribute values, over all rules
LONGEST_NAME = 100
FACTORS = 0.01, 100.0
LAST_RANK = 1_000

_NAMED = 4  # items that a description spells out


class BoundRule(NamedTuple):
    """A business rule with the positions of its items."""

    rule: BusinessRule
    items: Ints  # what it acts on: for "only", the items that it shuts out
    likes: frozenset[int]  # its condition

    @property
    def blocks(self) -> bool:
        """Whether it keeps its items off the list."""
        return self.rule.action in ("block", "only")


@dataclass(frozen=True)
class BusinessRule:
    """One named rule, about some `items` or about all whose `attribute` has one of the `values`.

    Its `action` is one of four. "suggest" puts the items at `rank` or better (1, the default, to 1,000). "boost"
    multiplies their scores by `factor` (0.01 to 100). "block" keeps them off the list, and "only" all others.

    `attribute` is a column of `ratings.items`, and a value matches a whole cell or a part of it, in any letter
    case. With `if_likes`, the rule applies only to those who like all of these.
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
        for name in LISTS:
            object.__setattr__(self, name, _texts(getattr(self, name)))
        if self.action == "suggest" and self.rank is None:
            object.__setattr__(self, "rank", 1)
        try:
            check_choice("action", self.action, ACTIONS)
            self._check_items()
            self._check_rank()
            self._check_factor()
        except SettingError as error:
            raise SettingError(f"Business rule “{self.name}”: ", error.message) from None
        # Plain numbers, since YAML cannot write NumPy's.
        object.__setattr__(self, "rank", self.rank and int(self.rank))
        object.__setattr__(self, "factor", self.factor and float(self.factor))

    def _check_items(self) -> None:
        by_attribute = self.attribute is not None or bool(self.values)
        if bool(self.items) == by_attribute:
            raise SettingError("name either some items, or an attribute and its values.")
        if by_attribute and not (isinstance(self.attribute, str) and self.values):
            raise SettingError("name both an attribute and at least one of its values.")
        if self.action == "suggest" and by_attribute:
            raise SettingError("a suggestion names its items. To favor a whole group, boost it.")
        if self.action == "suggest" and set(self.items) & set(self.if_likes):
            raise SettingError(
                "it suggests an item to those who like it already, and a rated item is never recommended."
            )

    def _check_rank(self) -> None:
        if self.rank is None:
            return
        if self.action != "suggest":
            raise SettingError("only a suggestion has a ", Setting("rank"), ". Leave it out.")
        check_count("rank", self.rank)
        if self.rank > LAST_RANK:
            raise SettingError(Setting("rank"), f" may be {LAST_RANK:,} at most.")

    def _check_factor(self) -> None:
        low, high = FACTORS
        factor: Any = self.factor
        if self.action != "boost":
            if factor is not None:
                raise SettingError("only a boost has a ", Setting("factor"), ". Leave it out.")
        elif isinstance(factor, bool) or not isinstance(factor, Real) or not low <= float(factor) <= high:
            raise SettingError(
                Setting("factor"), f" must be from {low:g} to {high:g}, such as 1.5; got {factor!r}."
            )

    def bound_to(self, ratings: Ratings) -> BoundRule | None:
        """The rule with the positions of those of its items that the data has. None if it can apply to nobody."""
        if not all(map(ratings.has_item, self.if_likes)):
            return None
        likes = frozenset(map(ratings.item_index, self.if_likes))
        known = filter(ratings.has_item, self.items)
        items: Ints = np.array([ratings.item_index(item_id) for item_id in known], np.int64)
        if self.attribute is not None:
            items = having(ratings, self.attribute, self.values)
        if self.action == "only":
            items = np.setdiff1d(np.arange(ratings.n_items), items, assume_unique=True)
        return BoundRule(self, items, likes)

    def describe(self, ratings: Ratings | None = None) -> str:
        """The rule in a sentence, with the titles and the words of the data if that is given."""
        what = (
            _titles(self.items, ratings)
            or f"items listed under {' or '.join(self.values)} ({self.attribute})"
        )
        clause = {
            "suggest": f"suggest {what} " + ("first" if self.rank == 1 else f"at rank {self.rank} or better"),
            "boost": f"multiply by {self.factor or 1:g} the score of {what}",
            "block": f"never recommend {what}",
            "only": f"recommend only {what}",
        }[self.action]
        if not self.if_likes:
            return f"{wording.capitalized(clause)}."
        whom = "those who liked"
        if ratings:
            whom = f"{ratings.words.users} {ratings.words.who} {ratings.words.liked}"
        return f"For {whom} {_titles(self.if_likes, ratings)}, {clause}."


@dataclass(frozen=True)
class BusinessRules:
    """Up to 200 rules with distinct names, which name up to 5,000 items and values.

    Each edit returns a new collection, and `model.with_rules` puts one to work.
    """

    rules: tuple[BusinessRule, ...] = ()

    def __post_init__(self) -> None:
        rules = tuple(self.rules) if isinstance(self.rules, Iterable) else (self.rules,)
        if not all(isinstance(rule, BusinessRule) for rule in rules):
            raise SettingError("Pass a list of rr.BusinessRule, or read text with BusinessRules.from_yaml.")
        if len(rules) > MOST_RULES:
            raise SettingError(
                f"There may be {MOST_RULES} business rules at most. Let one name several items."
            )
        if sum(len(getattr(rule, name)) for rule in rules for name in LISTS) > MOST_MENTIONS:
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
        """With more rules, whose names must be new."""
        return BusinessRules((*self.rules, *rules))

    def without(self, name: str) -> BusinessRules:
        """Without the rule of this name."""
        return self.replace(name)

    def replace(self, name: str, *rules: BusinessRule) -> BusinessRules:
        """With these rules in the place of the one of this name."""
        for place, rule in enumerate(self.rules):
            if rule.name == name:
                return BusinessRules((*self.rules[:place], *rules, *self.rules[place + 1 :]))
        raise SettingError(f"No business rule is named “{name}”. Check the spelling.")

    def blocks(self, ratings: Ratings) -> list[tuple[frozenset[int], Ints]]:
        """For each rule that blocks or restricts: the likes that it needs and the items it keeps out, as positions."""
        bound = (rule.bound_to(ratings) for rule in self.rules)
        return [(each.likes, each.items) for each in bound if each and each.blocks]

    def to_yaml(self) -> str:
        """The text of a rules file."""
        return yaml_file.dump([asdict(rule) for rule in self.rules])

    @classmethod
    def from_yaml(cls, text: str | bytes) -> BusinessRules:
        """Read the text of a rules file. Every id is read as the text it is, so 007 is not 7 and NO is not false."""
        if not isinstance(text, str | bytes):
            raise SettingError(
                "from_yaml takes the text of a rules file. For a path, use BusinessRules.load."
            )
        return cls(tuple(BusinessRule(**arguments) for arguments in yaml_file.parse(text)))

    def save(self, path: FilePath) -> None:
        """Write a rules file. A failure leaves an earlier file as it was."""
        write_bytes(self.to_yaml().encode(), path)

    @classmethod
    def load(cls, path: FilePath) -> BusinessRules:
        """Read a rules file from `save`, or one written by hand."""
        try:
            with as_path(path).open("rb") as file:
                return cls.from_yaml(file.read(MOST_BYTES + 1))
        except OSError as error:
            raise DataError(f"Cannot read {path}: {error.strerror}. Check the path.") from error


def _titles(item_ids: tuple[Id, ...], ratings: Ratings | None) -> str:
    titles = [
        wording.title(ratings.label(item_id)) if ratings and ratings.has_item(item_id) else f"item {item_id}"
        for item_id in item_ids
    ]
    return wording.listing(titles, _NAMED)


def _texts(given: Any) -> tuple[str, ...]:
    """One id or several, as distinct texts. A set has no order of its own, so it is sorted."""
    if given is None:
        return ()
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    texts = dict.fromkeys(map(id_text, several))
    return tuple(sorted(texts) if isinstance(given, set | frozenset) else texts)
