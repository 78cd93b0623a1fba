"""Numbers, shares, money and lists as every page, report and command writes them."""

import re
from math import isnan, nan

_BRACKETS_AT_END = re.compile(r"(?<=\S)( \([^()]*\))+$")


def counted(count: int, noun: str) -> str:
    """As in "1 rule" and "2,000 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float) -> str:
    """A score, to four significant digits."""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def percent(part: float, whole: float = 1) -> str:
    """A share to two significant digits, as in "56%", "0.45%" and "−4.2%". Every view words a share by this.

    Halves round up, as they do by hand. Only none is 0%, and nothing short of the whole is 100%.
    A share of nothing is a dash.
    """
    share = part / whole if whole else nan
    if isnan(share):
        return "–"
    size = round(100 * abs(share), 10)  # without the noise of floating point, so that a sum of parts is whole
    if 0 < size < 0.01:
        return "under 0.01%"
    if size < 100:
        size = min(size, 99)
    size *= 1 + 1e-12  # Python would round 12.5 to 12
    digits = f"{size:.2g}" if size < 10 else f"{size:,.0f}"
    return f"−{digits}%" if share < 0 < size else f"{digits}%"


def people(count: int) -> str:
    """As in "1 person" and "2,000 people"."""
    return f"{count:,} {'person' if count == 1 else 'people'}"


def listing(parts: list[str], most: int | None = None) -> str:
    """As in "tea, jam and milk". Beyond `most` parts, the last ones are counted: "tea, jam and 3 more"."""
    if most and len(parts) > most:
        parts = [*parts[: most - 1], f"{len(parts) - most + 1:,} more"]
    if len(parts) <= 2:
        return " and ".join(parts)
    return f"{', '.join(parts[:-1])} and {parts[-1]}"


def title(label: str) -> str:
    """An item's label for running text. It is quoted if it could read as two, and no year shows where it ends."""
    reads_as_two = ", " in label or " and " in label
    return f"“{label}”" if reads_as_two and not label.endswith(")") else label


def shortened(label: str) -> str:
    """A label for its second mention, without the year or the other title in brackets at its end."""
    return _BRACKETS_AT_END.sub("", label)


def capitalized(text: str) -> str:
    """With a capital first letter. Unlike `str.capitalize`, it leaves titles further on as they are."""
    return text[:1].upper() + text[1:]


def money_text(amount: float, currency: str | None, *, cents: bool | None = None) -> str:
    """As in "$1,200", "4.50 EUR" or, without a currency, "1,200". By default, amounts below 100 show cents."""
    cents = abs(amount) < 100 if cents is None else cents
    number = f"{abs(amount):,.{2 if cents else 0}f}"
    sign = "−" if amount < 0 and number.strip("0.") else ""
    if currency and currency.isalpha():
        return f"{sign}{number} {currency}"
    return f"{sign}{currency or ''}{number}"
