"""From the options to data and models."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, fields, replace
from typing import Any

import rulerec as rr
from rulerec.cli import terminal
from rulerec.cli.options import READING_FLAGS, Data, Reading, Settings, flag, given
from rulerec.core.arrays import Id
from rulerec.data.taste import Tastes
from rulerec.export.model_file import is_model_file
from rulerec.models.weighted import SAMPLE_PENALTIES

MODELS: dict[str, type[rr.Recommender]] = {
    "nrr": rr.NRR,
    "weighted": rr.WeightedNRR,
    "global": rr.GlobalRules,
    "knn": rr.UserKNN,
    "popular": rr.Popular,
    "ease": rr.EASE,
    "random": rr.Random,
}
_POLICIES: dict[str, Any] = {
    "imsapriori": rr.IMSApriori,
    "msapriori": rr.MSApriori,
    "apriori": rr.Apriori,
    "adaptive": rr.AdaptiveSupport,
}
_POLICY_SETTINGS = {field.name for policy in _POLICIES.values() for field in fields(policy)}


@dataclass
class Source:
    ratings: rr.Ratings
    sample: str | None = None
    saved: rr.Recommender | None = None

    @property
    def method(self) -> str:
        """The saved model's, or else the paper's."""
        return next((name for name, kind in MODELS.items() if type(self.saved) is kind), "nrr")


def open_source(data: Data, reading: Reading) -> Source:
    if data.file and data.sample:
        raise rr.SettingError("Give a file or --sample, not both.")
    if data.file is None or is_model_file(data.file):
        if unused := given(reading):
            what = "a saved model" if data.file else "a sample"
            raise rr.SettingError(
                f"{flag(min(unused))} is for reading a data file, not {what}. Leave it out."
            )
        if data.file is None:
            return Source(rr.load_sample(data.sample or "movies"), data.sample or "movies")
        with terminal.progress("Loading"):
            saved = rr.load(data.file)
        return Source(saved.ratings, saved=saved)
    try:
        with terminal.progress("Reading"):
            ratings = rr.read_ratings(data.file, **reading.arguments())
    except rr.AmbiguousFileError:
        raise
    except (rr.DataError, rr.SettingError) as error:
        raise type(error)(terminal.with_flags(str(error), READING_FLAGS)) from error
    terminal.note(terminal.with_flags(str(ratings.summary), READING_FLAGS))
    return Source(ratings)


def fitted(source: Source, method: str | None, settings: Settings) -> rr.Recommender:
    method = method or source.method
    model = unfitted(source, [method], settings)[method]
    if source.saved and repr(model) == repr(source.saved):
        return source.saved.with_rules(model.business_rules)
    if isinstance(model, rr.WeightedNRR) and model.penalty is None:  # no other setting bears on its choice
        saved = source.saved.penalty_ if isinstance(source.saved, rr.WeightedNRR) else None
        model = replace(model, penalty=SAMPLE_PENALTIES[source.sample] if source.sample else saved)
    with terminal.progress("Fitting"):
        return model.fit(source.ratings)


def unfitted(source: Source, methods: Sequence[str], settings: Settings) -> dict[str, rr.Recommender]:
    """Each setting goes to every method that has it. One that none has is refused."""
    changes = {name: value for name, value in given(settings).items() if name not in ("suggest", "rules")}
    if changes.get("max_length") == 0:
        changes["max_length"] = None
    models = {method: _starting_point(source, method) for method in methods}
    taken = set().union(*map(_settings_of, models.values()), ["suggest"] if "nrr" in models else [])
    if unused := given(settings).keys() - taken - {"rules"}:
        raise rr.SettingError(
            f"{flag(min(unused))} is no setting of {' or '.join(methods)}. Leave it out, or change --method."
        )
    similarities = {settings.similarity or getattr(model, "similarity", None) for model in models.values()}
    if settings.min_overlap is not None and "corated" not in similarities:
        raise rr.SettingError(
            "--min-overlap applies to --similarity corated alone. Add that, or leave it out."
        )
    rules = source.saved.business_rules if source.saved else None
    if settings.rules:
        rules = rr.BusinessRules.load(settings.rules)
    if settings.suggest:
        with terminal.progress("Trying settings") as progress:
            suggestion = rr.suggest_settings(source.ratings, progress)
        terminal.note(suggestion)
        models["nrr"] = suggestion.model
    return {method: _changed(model, changes).with_rules(rules) for method, model in models.items()}


def _starting_point(source: Source, method: str) -> rr.Recommender:
    if source.saved and method == source.method:
        return source.saved
    if (source.sample, method) == ("toy", "nrr"):
        return rr.NRR(n_learn=3, n_predict=3)  # at the usual sizes, its neighborhood is everybody
    return MODELS[method]()


def _names(settings: Any) -> set[str]:
    return {field.name for field in fields(settings)}


def _settings_of(model: rr.Recommender) -> set[str]:
    return _names(model) | (_POLICY_SETTINGS if "policy" in _names(model) else set())


def _changed(model: Any, changes: dict[str, Any]) -> rr.Recommender:
    own = {name: value for name, value in changes.items() if name in _names(model)}
    if "policy" in _names(model):
        values = {name: value for name, value in changes.items() if name in _POLICY_SETTINGS}
        own["policy"] = _policy(model.policy, changes.get("policy"), values)
    return replace(model, **own)


def _policy(current: Any, name: str | None, values: dict[str, Any]) -> Any:
    """The named kind, or else the first that has all the values. What is not given carries over."""
    kinds: list[Any] = [_POLICIES[name]] if name else [type(current), *_POLICIES.values()]
    kind = next((kind for kind in kinds if values.keys() <= _names(kind)), None)
    if kind is None:
        flags = ", ".join(([f"--policy {name}"] if name else []) + [flag(value) for value in sorted(values)])
        raise rr.SettingError(f"These belong to different policies: {flags}. Keep those of one.")
    values = {shared: getattr(current, shared) for shared in _names(kind) & _names(current)} | values
    if lacking := [
        field.name for field in fields(kind) if field.default is MISSING and field.name not in values
    ]:
        raise rr.SettingError(f"{kind.__name__} needs {' and '.join(map(flag, lacking))}, such as 0.1.")
    return kind(**values)


def user_or_starter(ratings: rr.Ratings, user: str | None) -> Id:
    if user is not None:
        return ratings.user_ids[ratings.user_index(user)]
    starter = ratings.user_ids[Tastes.of(ratings).starters[0]]
    terminal.note(f"Showing user {starter}. Choose another with --user.")
    return starter


def find_item(ratings: rr.Ratings, wanted: str) -> Id:
    """By id, or else by the whole title with or without its year, or else by words that only one title holds."""
    if ratings.has_item(wanted):
        return ratings.item_ids[ratings.item_index(wanted)]
    found = Tastes.of(ratings).find_items(wanted, ratings.n_items).tolist() if wanted.strip() else []
    whole = re.compile(rf"{re.escape(wanted)}( \(\d{{4}}\))?", re.IGNORECASE)
    found = [item for item in found if whole.fullmatch(ratings.titles[item])] or found
    if len(found) == 1 and not wanted.isdigit():  # a mistyped id must not pass for a year in a title
        return ratings.item_ids[found[0]]
    listed = "".join(f"\n  --item {ratings.item_ids[item]}  {ratings.titles[item]}" for item in found[:10])
    if len(found) > 1 and not wanted.isdigit():
        raise rr.UnknownItemError(f"{len(found):,} titles match {wanted!r}. Choose one, such as:{listed}")
    raise rr.UnknownItemError(
        f"There is no item {wanted!r} in this data. "
        + (f"These titles come close:{listed}" if found else "Give an id, or some words of a title.")
    )
