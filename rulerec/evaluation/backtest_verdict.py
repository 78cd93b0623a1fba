"""The result of a backtest in words: people first, then money, then how far to trust it."""

from typing import Any, NamedTuple

import pandas as pd

from rulerec.core.checks import check_choice
from rulerec.core.errors import SettingError
from rulerec.core.wording import listing, money_text
from rulerec.data.words import WORDS, Words

FEWEST_USERS = 30  # an interval over fewer is not to be trusted

_COLUMNS = {
    *("model", "at", "days", "days_with_data", "repeats", "users", "eligible", "hits", "simple", "rival"),
    *("lead", "lead_low", "lead_high"),
}


class Verdict(NamedTuple):
    """Whole sentences. One that does not apply is empty."""

    headline: str  # who did better
    people: str  # how many had a hit, under each list
    money: str  # what they spent on it
    dates: str  # whether the lead is steady
    others: str  # a method that did better than both
    caveat: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def in_words(results: pd.DataFrame) -> str:
    """A paragraph for each value of `repeats` in the table of `rr.backtest`."""
    if results.empty or not set(results) >= _COLUMNS:
        raise SettingError("Pass the table that rr.backtest returned, with all its columns and some rows.")
    return "\n\n".join(str(backtest_verdict(rows)) for _, rows in results.groupby("repeats"))


def backtest_verdict(results: pd.DataFrame, model: str | None = None) -> Verdict:
    """How a model fared against the best simple list, in the rows of `rr.backtest` for one value of `repeats`.

    `model` is by default the first that is no simple list. The first date gives the figures, and the others
    say whether the lead is steady.
    """
    first = results[results["at"] == results["at"].iloc[0]].set_index("model", drop=False)
    first = first.fillna({"simple": ""})  # as it is before a file takes the empty text for a missing one
    if model is None:
        model = next(iter(first.index[first["simple"] == ""]), first.index[0])
    check_choice("model", str(model), list(map(str, first.index)))
    own = first.loc[model]
    rival = first.loc[own["rival"]] if own["rival"] in first.index else None
    words = WORDS[results.attrs.get("who", "users")]
    return Verdict(
        _headline(own, rival, words),
        _people(own, rival, words),
        _money(own, rival, words, results.attrs.get("currency")),
        "" if rival is None else _dates(results[results["model"] == model]),
        _others(first, own, rival),
        _caveat(own, words),
    )


def _name(row: Any, words: Words) -> str:
    """A simple list goes by what it is, and any other model by the name that it was given."""
    names = {
        "popular": f"the most popular {words.items}",
        "trending": "recent best sellers",
        "again": "buying again",
    }
    return names.get(row["simple"], str(row["model"]))


def _headline(own: Any, rival: Any, words: Words) -> str:
    if rival is None:
        return ""
    if own["users"] < FEWEST_USERS:
        counted = "came back in these days" if own["eligible"] < FEWEST_USERS else "were drawn"
        return f"Too few {words.users} {counted} to tell the methods apart."
    name, rival_name = own["model"], _name(rival, words)
    if own["lead_low"] > 0:
        beaten = "every simple list" if rival["simple"] and not own["simple"] else rival_name
        return f"{name} did better than {beaten}."
    if own["lead"] >= 0:
        return f"{name} did about as well as {rival_name}."
    winner = f"A simple list, {rival_name}," if rival["simple"] else rival_name
    return f"{winner} did better than {name}{'' if own['lead_high'] < 0 else ', though within noise'}."


def _people(own: Any, rival: Any, words: Words) -> str:
    sampled = f" drawn from {own['eligible']:,}" if own["eligible"] > own["users"] else ""
    something = "something" if own["repeats"] else "something new"
    found = f"Of {words.count_users(own['users'])}{sampled}, {own['hits']:,} {words.liked} {something} from their list"
    if rival is None:
        return f"{found}."
    found += f", against {rival['hits']:,} with {_name(rival, words)}."
    if own["users"] < FEWEST_USERS:
        return found
    return f"{found} That is {_difference(own, own['lead'], 'lead', 'fewer')}."


def _money(own: Any, rival: Any, words: Words, currency: str | None) -> str:
    if "revenue" not in own:
        return ""
    spent = f"They spent {money_text(own['revenue'], currency, cents=False)} on the {words.items} listed"
    if rival is None:
        return f"{spent}."
    spent += f", against {money_text(rival['revenue'], currency, cents=False)}"
    if own["users"] < FEWEST_USERS:
        return f"{spent}."
    lead = round(own["revenue"]) - round(rival["revenue"])  # so that the figures add up as they are printed
    return f"{spent}. That is {_difference(own, lead, 'revenue_lead', 'less', currency)}."


def _others(rows: pd.DataFrame, own: Any, rival: Any) -> str:
    best = rows.loc[rows["hits"].idxmax()]
    if rival is None or best["hits"] <= max(own["hits"], rival["hits"]) or own["users"] < FEWEST_USERS:
        return ""
    return f"{best['model']} reached the most of all, {best['hits']:,}."


def _dates(rows: pd.DataFrame) -> str:
    """From one model's rows, one for each date."""
    if len(rows) < 2 or (rows["users"] < FEWEST_USERS).any():
        return ""
    name = rows["model"].iloc[0]
    counts = {
        "clearly ahead": (rows["lead_low"] > 0).sum(),
        "within noise": ((rows["lead_low"] <= 0) & (rows["lead_high"] >= 0)).sum(),
        "clearly behind": (rows["lead_high"] < 0).sum(),
    }
    outcomes = {outcome: count for outcome, count in counts.items() if count}
    if len(outcomes) == 1:
        all_of_them = "both" if len(rows) == 2 else f"all {len(rows)}"
        return f"{name} was {next(iter(outcomes))} at {all_of_them} dates."
    parts = [f"{outcome} at {count}" for outcome, count in outcomes.items()]
    return f"Of {len(rows)} dates, {name} was {listing(parts)}."


def _caveat(own: Any, words: Words) -> str:
    gain = "extra sales" if words.liked == "bought" else "what a list would add"
    caveat = f"This is what they {words.liked} anyway, without seeing a list, and no measure of {gain}."
    if own["days_with_data"] < own["days"]:
        return f"The data ends after {own['days_with_data']} of the {own['days']} days. {caveat}"
    return caveat


def _difference(own: Any, lead: float, column: str, below: str, currency: str | None = None) -> str:
    """A lead and its interval, as in "40 more (95% interval: 5 fewer to 85 more)". `below` is the word for behind."""

    def size(amount: float) -> str:
        return money_text(abs(amount), currency, cents=False)

    def worded(amount: float) -> str:
        return f"{size(amount)} {below if amount < 0 else 'more'}"

    low, high = own[f"{column}_low"], own[f"{column}_high"]
    if low < 0 < high:
        interval = f"{worded(low)} to {worded(high)}"
    else:
        interval = " to ".join(map(size, sorted([low, high], key=abs)))
    return f"{worded(lead) if lead else 'no difference'} (95% interval: {interval})"
