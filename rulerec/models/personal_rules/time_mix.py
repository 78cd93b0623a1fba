"""How much WeightedNRR makes of time."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any

from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting

_HIGHEST = 10
_HIGHEST_LEARNED = 50


@dataclass(frozen=True)
class TimeMix:
    """How much each use of time counts in `WeightedNRR`. Each is from 0 to 10, and 0 turns it off.

    `fit` learns a mix by itself, and keeps it in `time_mix_`. `TimeMix()` ignores the times.

    Parameters
    ----------
    recency : float
        A rating fires its rules at `(1 + the person's later ratings) ** -recency`.
    sequence : float
        At most 1. A rule "x ⇒ y" gains up to this share of its weight if people go on from x to y, and loses
        it if they do not.
    trend : float
        A rule's weight is multiplied by its right side's `(forecast share / overall share) ** trend`.
    demand : float
        The weight of the term for how much an item is in demand, going by its latest orders or likes.
    repeat : float
        The weight of the term for how often the person has ordered the item, in lists with repeats.

    Examples
    --------
    >>> model = rr.WeightedNRR(penalty=320, time_mix=rr.TimeMix(recency=0.5)).fit(rr.load_sample("movies"))
    >>> float(model.rules(42)["recency"].min()) < 1
    True
    """

    recency: float = 0.0
    sequence: float = 0.0
    trend: float = 0.0
    demand: float = 0.0
    repeat: float = 0.0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            highest = 1 if name == "sequence" else _HIGHEST
            is_number = isinstance(value, Real) and not isinstance(value, bool)
            if not is_number or not 0 <= value <= highest:
                raise SettingError(Setting(name), f" must be a number from 0 to {highest}; got {value!r}.")


def numbers_of(name: str, value: object, kind: type) -> dict[str, Any]:
    """The plain values in which a model file or `chosen` holds a mix of some kind, checked."""
    names = asdict(kind()).keys()
    if not isinstance(value, Mapping) or not all(
        key in names and isinstance(number, Real) and abs(float(number)) <= _HIGHEST_LEARNED
        for key, number in value.items()
    ):
        raise SettingError(
            Setting(name), f" must give numbers by the names of a {kind.__name__}; got {value!r}."
        )
    return dict(value)
