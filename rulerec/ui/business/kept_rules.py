"""A visitor's business rules. Their browser keeps them for each data set, and they are never in the link.

Under `dataset.rules_name` it keeps the rules' file. For data that is no sample it also keeps a `_Record`, by
which the next export of that data finds them.
"""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import rulerec as rr
from rulerec.core import wording
from rulerec.models.business import matching
from rulerec.models.business.steering import Steering
from rulerec.ui.app import browser, datasets
from rulerec.ui.app.datasets import Dataset

_RECORD = "about-"  # before the name of the rules that it is about


class _Record(NamedTuple):
    """Which data some rules were kept for, and when."""

    title: str
    kept_at: float
    came_with: str  # the file of the rules that the data itself had
    items: matching.Sketch


@dataclass(frozen=True)
class KeptRules:
    """The visitor's rules for one data set."""

    written: rr.BusinessRules = field(default_factory=rr.BusinessRules)  # all, as they wrote them
    in_force: rr.BusinessRules = field(default_factory=rr.BusinessRules)  # as far as they match the data
    problems: dict[str, str] = field(default_factory=dict)  # by a rule's name, where it does not match
    origin: str = ""  # where they come from, unless that goes without saying
    others: rr.BusinessRules | None = None  # rules for the same data that are not in use

    @property
    def note(self) -> str:
        """What every page should say of them."""
        if not self.problems:
            return self.origin
        verb = "matches" if len(self.problems) == 1 else "match"
        misfits = f"{wording.counted(len(self.problems), 'business rule')} no longer {verb} the data."
        return f"{self.origin} {misfits}".strip()


def kept_for(dataset: Dataset) -> KeptRules:
    """The rules that this browser keeps for the data or for data like it, or else those that it came with."""
    texts, state = browser.all_kept(), datasets.session_state_of(dataset)
    if "kept_rules" not in state or state["kept_rules"][0] != texts:
        state["kept_rules"] = texts, _choose(dataset, texts)
    return state["kept_rules"][1]


def keep(dataset: Dataset, rules: rr.BusinessRules) -> None:
    """Make these the visitor's rules. Raises a RulerecError, and changes nothing, if a new one does not fit."""
    before = kept_for(dataset)
    marked = [rule for rule in before.written if rule.name in before.problems]
    Steering.bind(rr.BusinessRules(tuple(rule for rule in rules if rule not in marked)), dataset.ratings)
    store(dataset, rules)


def store(dataset: Dataset, rules: rr.BusinessRules) -> None:
    """Make these the visitor's rules, whether or not they match the data."""
    if dataset.sample:
        browser.keep(dataset.rules_name, rules.to_yaml() if rules else None)
        return
    # Even an empty list is kept, or the rules of an earlier export would come back.
    browser.keep(dataset.rules_name, rules.to_yaml())
    record = _Record(dataset.title, time.time(), _own(dataset).to_yaml(), matching.sketch(dataset.ratings))
    browser.keep(_RECORD + dataset.rules_name, json.dumps(record._asdict(), separators=(",", ":")))


def _own(dataset: Dataset) -> rr.BusinessRules:
    return dataset.business_rules or rr.BusinessRules()


def _choose(dataset: Dataset, texts: dict[str, str]) -> KeptRules:
    own, records = _own(dataset), _records(texts)

    def using(rules: rr.BusinessRules, origin: str = "", others: rr.BusinessRules | None = None) -> KeptRules:
        return KeptRules(rules, *matching.as_far_as_they_match(rules, dataset.ratings), origin, others)

    name = _name_in(texts, records, dataset)
    if name is None:
        return using(own)
    try:
        kept = rr.BusinessRules.from_yaml(texts[name])
    except rr.RulerecError as error:
        return using(own, f"The business rules that this browser kept cannot be read. {error}")

    record = records.get(name)
    if kept == own:
        return using(own)
    if own and record is None:
        return using(kept, f"This browser’s business rules apply, not those in {dataset.title}.", own)
    if own and record and record.came_with != own.to_yaml():  # the model was saved again since
        origin = f"The business rules in {dataset.title} apply, not the earlier ones in this browser."
        return using(own, origin, kept) if kept else using(own)
    if kept and name != dataset.rules_name:
        source = record.title if record and record.title != dataset.title else "an earlier upload"
        return using(kept, f"The business rules come from {source}, which has mostly the same items.")
    return using(kept)


def _records(texts: dict[str, str]) -> dict[str, _Record]:
    """By the name of some rules, their record."""
    records = {}
    for name in texts:
        with suppress(KeyError, TypeError, ValueError):  # there is none, or none that can be read
            records[name] = _Record(**json.loads(texts[_RECORD + name]))
    return records


def _name_in(texts: dict[str, str], records: dict[str, _Record], dataset: Dataset) -> str | None:
    """The name of the rules for this data. An upload gets the latest of any data with most of its items."""
    ratings, own_name = dataset.ratings, dataset.rules_name if dataset.rules_name in texts else None
    if dataset.key != "upload":
        return own_name
    alike = [name for name, record in records.items() if matching.has_most_items(record.items, ratings)]
    if own_name:  # its own rules give way only to later ones for a file of its name
        alike = [name for name in alike if records[name].title == dataset.title]
    if alike or own_name:
        return max(alike, key=lambda name: records[name].kept_at, default=own_name)
    # Earlier versions kept no record. All that is known of their data is what the rules name.
    for name in sorted(texts.keys() - records.keys()):
        if name.startswith("rules:") and name.removeprefix("rules:") not in datasets.SAMPLE_TITLES:
            with suppress(rr.RulerecError):
                rules = rr.BusinessRules.from_yaml(texts[name])
                if 2 * len(matching.as_far_as_they_match(rules, ratings)[0]) > len(rules):
                    return name
    return None
