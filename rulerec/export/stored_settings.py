"""A model's class and settings as JSON values. Only rulerec's public classes are ever built from them."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from fractions import Fraction
from typing import Any

import numpy as np

import rulerec
from rulerec.core.errors import SettingError
from rulerec.mining.policies import as_float
from rulerec.models.base import Recommender
from rulerec.models.settings import Settings


def describe(thing: Any) -> dict[str, Any]:
    """The class and the settings of a model, or of a setting that has settings itself, such as a policy."""
    name = type(thing).__name__
    if getattr(rulerec, name, None) is not type(thing):
        raise SettingError(
            f"A model file holds no code, so it cannot hold {name}. Save one of rulerec's own."
        )
    return {"class": name, "settings": {key: _plain(value) for key, value in Settings.of(thing).values}}


def model_from(described: dict[str, Any]) -> Recommender:
    """The unfitted model that `describe` was given. Raises ValueError if it describes something else."""
    model = _built(described)
    if not isinstance(model, Recommender):
        raise ValueError(f"{described['class']!r} is no model")
    return model


def _plain(value: Any) -> Any:
    """A setting as a JSON value."""
    if is_dataclass(value):
        return describe(value)
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, Mapping):
        return {"mapping": {key: _plain(each) for key, each in value.items()}}
    if isinstance(value, np.floating):
        return as_float(value)
    return value.item() if isinstance(value, np.generic) else value


def _setting(value: Any) -> Any:
    """The setting that `_plain` was given."""
    if not isinstance(value, dict):
        return value
    if "fraction" in value:
        numerator, denominator = value["fraction"]
        return Fraction(numerator, denominator)
    if "mapping" in value:
        return {key: _setting(each) for key, each in value["mapping"].items()}
    return _built(value)


def _built(described: dict[str, Any]) -> Any:
    name = described["class"]
    found = getattr(rulerec, name) if name in dir(rulerec) else None
    if not isinstance(found, type) or not is_dataclass(found):
        raise ValueError(f"this rulerec has no model or setting {name!r}")
    return found(**{key: _setting(value) for key, value in described["settings"].items()})
