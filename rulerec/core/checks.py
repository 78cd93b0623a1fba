"""Checks that refuse a bad setting where it is given, not where it is first used."""

from collections.abc import Collection, Iterable
from numbers import Integral, Real

from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting


def check_share(name: str, value: object) -> None:
    """Refuse anything but a number from 0 to 1."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise SettingError(
            Setting(name), f" must be a share from 0 to 1, such as 0.05 for 5%; got {value!r}."
        )


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of `least` or more."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise SettingError(Setting(name), f" must be a whole number of {least} or more; got {value!r}.")


def check_ids(name: str, value: object) -> None:
    """Refuse anything but a collection of ids. A single text would pass for a collection of its letters."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise SettingError(Setting(name), f" must be a list of item ids; got {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse anything but one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise SettingError(Setting(name), f" must be one of {', '.join(map(repr, choices))}; got {value!r}.")
