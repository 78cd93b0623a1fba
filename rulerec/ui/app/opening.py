"""A data file or a saved model, as the fields of a `Dataset`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import rulerec as rr
from rulerec.core.parallel import Progress
from rulerec.export.model_file import is_model_file
from rulerec.models import registry

_FILE_OPTIONS = ("items", "orders")  # the options of `read_ratings` that name another file


def dataset_fields(source: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Read `source`, a path or a named file in memory. A saved model opens on its own method and settings."""
    if is_model_file(source):
        return _of_model(source)
    return fields_of_file(source, options, rr.read_ratings(source, **options))


def fields_of_file(source: Any, options: Mapping[str, Any], ratings: rr.Ratings) -> dict[str, Any]:
    """For a data file that these options have read as `ratings`."""
    shown = {name: _name(value) if name in _FILE_OPTIONS else value for name, value in options.items()}
    arguments = "".join(f", {name}={value!r}" for name, value in shown.items())
    return {
        "title": _name(source),
        "ratings": ratings,
        "code": f"rr.read_ratings({_name(source)!r}{arguments})",
    }


def suggestion_for(ratings: rr.Ratings, progress: Progress | None = None) -> Any:
    """Settings that suit the paper's method on this data. They are searched for once."""
    return ratings.derived.get("suggestion", lambda: rr.suggest_settings(ratings, progress))


def _of_model(source: Any) -> dict[str, Any]:
    model, name = rr.load(source), _name(source)
    fields = {
        "title": name,
        "ratings": model.ratings,
        "code": f"rr.load({name!r}).ratings",
        "business_rules": model.business_rules or None,
    }
    method = registry.method_of(model)
    if method is None or method.key not in registry.offered(model.ratings):
        usual = registry.METHODS[registry.DEFAULT].title
        note = (
            f"{name} holds a model for comparisons only, {type(model).__name__}. Its data opens on {usual}."
        )
        return fields | {"note": note}
    note = f"The method and its settings are those saved in {name}."
    return fields | {"method": method.key, "saved": model, "note": note}


def _name(source: Any) -> str:
    return Path(source if isinstance(source, str) else source.name).name
