"""A data file or a saved model, as the fields of a `Dataset`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import rulerec as rr
from rulerec.core.parallel import Progress
from rulerec.export.model_file import is_model_file
from rulerec.ui.methods import METHODS


def dataset_fields(
    source: Any, options: Mapping[str, Any], progress: Progress | None = None
) -> dict[str, Any]:
    """`source` is a path or a named file in memory. Data opens on suggested settings, a model on its own."""
    if is_model_file(source):
        return _of_model(source)
    ratings = rr.read_ratings(source, **options)
    suggestion = suggestion_for(ratings, progress)
    arguments = "".join(
        f", {key}={_name(value) if key == 'items' else value!r}" for key, value in options.items()
    )
    return {
        "title": _name(source),
        "ratings": ratings,
        "code": f"rr.read_ratings({_name(source)!r}{arguments})",
        "defaults": {"nrr": suggestion.model},
        "note": suggestion.sentence,
    }


def suggestion_for(ratings: rr.Ratings, progress: Progress | None = None) -> Any:
    return ratings.derived.get("suggestion", lambda: rr.suggest_settings(ratings, progress))


def _of_model(source: Any) -> dict[str, Any]:
    model, name = rr.load(source), _name(source)
    method = next((key for key, offered in METHODS.items() if type(model) is offered.model), None)
    settings = replace(model, business_rules=rr.BusinessRules())
    if isinstance(model, rr.WeightedNRR):
        settings = replace(settings, penalty=model.penalty_)  # type: ignore[call-arg]
    return {
        "title": name,
        "ratings": model.ratings,
        "code": f"rr.load({name!r}).ratings",
        "defaults": {method: settings} if method else {},
        "method": method or "nrr",
        "note": f"The method and its settings are those saved in {name}."
        if method
        else f"{name} holds a model for comparisons only, {type(model).__name__}. Its data opens with the paper’s NRR.",
        "business_rules": model.business_rules or None,
    }


def _name(source: Any) -> str:
    return Path(source if isinstance(source, str) else source.name).name
