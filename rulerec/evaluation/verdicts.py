"""Who did better, in words. For a backtest: people first, then money, then how far to trust it."""

from collections import Counter
from typing import Any, NamedTuple

import pandas as pd

from rulerec.core.errors import SettingError
from rulerec.core.wording import capitalized, listing, money_text, percent
from rulerec.data.words import WORDS, Words

FEWEST_USERS = 30  # an interval over fewer is not to be trusted

_DID = {"ahead": "better", "behind": "worse", "within noise": "about as well"}
_COLUMNS = {
    *("model", "at", "days", "days_with_data", "repeats", "users", "eligible", "hits", "simple", "rival"),
    *("mailed", "lead", "lead_low", "lead_high"),
}


class Verdict(NamedTuple):
    """Whole sentences. One that does not apply is empty."""

    headline: str  # who did better, at all the dates
    figures: str = ""  # how many had a hit under each list, or how accurate each is
    money: str = ""  # what they spent on it
    others: str = ""  # how the remaining methods did
    intervals: str = ""
    caveat: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, self))


class Lead(NamedTuple):
    """A method against its rival in one test: at one date of a backtest, or over all the folds."""

    rival: str  # as a sentence names it
    among: str  # what the rival is the best of: "simple list", "other simple list" or "other method"
    own: float
    theirs: float
    low: float  # the 95% interval of the difference
    high: float
    at: pd.Timestamp | None = None

    @property
    def outcome(self) -> str:
        """One of "ahead", "behind" and "within noise"."""
        return "ahead" if self.low > 0 else "behind" if self.high < 0 else "within noise"

    @property
    def difference(self) -> str:
        """Of people, as in "40 more (95% interval: 5 fewer to 85 more)"."""
        return _difference(self.own - self.theirs, self.low, self.high, "fewer")


def name_rival(name: object, simple: str, own_simple: str, words: Words) -> tuple[str, str]:
    """A lead's `rival` and `among`. A simple list goes by what it is, and any other model by its name."""
    names = {
        "popular": f"the most popular {words.items}",
        "trending": "recent best sellers",
        "again": "buying again",
    }
    if not simple:
        return str(name), "other method"
    return names[simple], "other simple list" if own_simple else "simple list"


def headline(name: object, leads: list[Lead]) -> str:
    """Who did better. It speaks of all the tests, so that one good date claims no more than it shows."""
    lead, outcomes = leads[0], Counter(lead.outcome for lead in leads).most_common()
    is_one_rival = len({one.rival for one in leads}) == 1
    rival = lead.rival if is_one_rival else f"the best {lead.among}"
    if len(outcomes) > 1:
        (usual, count), *rest = outcomes
        others = listing([f"{_DID[outcome]} at {times}" for outcome, times in rest])
        return f"Against {rival}, {name} did {_DID[usual]}{at_dates(count, len(leads))}, and {others}."

    always = at_dates(len(leads), len(leads))
    if lead.outcome == "ahead":
        beaten = f"every {lead.among}" if lead.among == "simple list" or not is_one_rival else rival
        return f"{name} did better than {beaten}{always}."
    if sum(one.own - one.theirs for one in leads) >= 0:
        return f"{name} did about as well as {rival}{always}."
    winner = (
        f"A simple list, {rival}," if is_one_rival and lead.among == "simple list" else capitalized(rival)
    )
    return (
        f"{winner} did better than {name}{always if lead.outcome == 'behind' else ', though within noise'}."
    )


def at_dates(count: int, total: int) -> str:
    """The end of a clause, as in " at 2 of 3 dates". Nothing where there is only one."""
    if count < total:
        return f" at {count} of {total} dates"
    return {1: "", 2: " at both dates"}.get(total, f" at all {total} dates")


# ---- A backtest


def in_words(results: pd.DataFrame) -> str:
    """A paragraph for each value of `repeats` in the table of `rr.backtest`, on the first that is no simple list."""
    if results.empty or not set(results) >= _COLUMNS:
        raise SettingError("Pass the table that rr.backtest returned, with all its columns and some rows.")
    paragraphs = []
    # A file takes the empty text for a missing one.
    for _, rows in results.fillna({"simple": ""}).groupby("repeats"):
        names = [*rows.loc[rows["simple"] == "", "model"], *rows["model"]]
        paragraphs.append(str(backtest_verdict(rows, names[0])))
    return "\n\n".join(paragraphs)


def backtest_leads(results: pd.DataFrame, model: object) -> list[Lead]:
    """A model against its rival at each date that has enough people to tell, in the rows for one kind of list."""
    words = _words(results)
    rows = {(row["at"], row["model"]): row for row in results.to_dict("records")}
    leads = []
    for (at, name), own in rows.items():
        rival = rows.get((at, own["rival"]))
        if name == model and rival and own["users"] >= FEWEST_USERS:
            named = name_rival(rival["model"], rival["simple"], own["simple"], words)
            figures = own["hits"], rival["hits"], own["lead_low"], own["lead_high"]
            leads.append(Lead(*named, *figures, at))
    return leads


def backtest_verdict(results: pd.DataFrame, model: object) -> Verdict:
    """How a model fared, in the rows of `rr.backtest` for one kind of list. The first date gives the figures."""
    first = {row["model"]: row for row in results[results["at"] == results["at"].iloc[0]].to_dict("records")}
    own = first[model]
    rival = first.get(own["rival"])
    words, currency = _words(results), results.attrs.get("currency")
    verdict = Verdict(
        "", _people(own, rival, words), _money(own, rival, words, currency), caveat=_caveat(own, words)
    )
    if rival is None:
        return verdict
    if own["users"] < FEWEST_USERS:
        counted = "came back in these days" if own["eligible"] < FEWEST_USERS else "were drawn"
        return verdict._replace(headline=f"Too few {words.users} {counted} to tell the methods apart.")

    leads = backtest_leads(results, model)
    intervals = f"In {words.users}, the difference is {leads[0].difference}."
    if "revenue" in own:
        lead = round(own["revenue"]) - round(rival["revenue"])  # so that the printed figures add up
        low, high = own["revenue_lead_low"], own["revenue_lead_high"]
        intervals += f" In money, it is {_difference(lead, low, high, 'less', currency)}."
    best = max(first.values(), key=lambda row: row["hits"])
    is_third = best["hits"] > max(own["hits"], rival["hits"])
    others = f"{best['model']} reached the most of all, {best['hits']:,}." if is_third else ""
    return verdict._replace(headline=headline(model, leads), others=others, intervals=intervals)


def _words(results: pd.DataFrame) -> Words:
    return WORDS[results.attrs.get("who", "users")]


def _people(own: Any, rival: Any, words: Words) -> str:
    sampled = f" drawn from {own['eligible']:,}" if own["eligible"] > own["users"] else ""
    something = "something" if own["repeats"] else "something new"
    found = f"Of {words.count_users(own['users'])}{sampled}, {own['hits']:,} {words.liked} {something} from their list"
    if rival is not None:
        name, _ = name_rival(rival["model"], rival["simple"], own["simple"], words)
        found += f", against {rival['hits']:,} with {name}"
    share = percent(own["hits"] / own["users"] * own["eligible"], own["mailed"])  # of a sample, an estimate
    return (
        f"{found}. That is {percent(own['hits'], own['users'])} of those who came back and {words.liked} {something}, "
        f"and {'about ' if sampled else ''}{share} of all {own['mailed']:,} who would have been mailed."
    )


def _money(own: Any, rival: Any, words: Words, currency: str | None) -> str:
    if "revenue" not in own:
        return ""
    spent = f"They spent {money_text(own['revenue'], currency, cents=False)} on the {words.items} listed"
    if rival is None:
        return f"{spent}."
    return f"{spent}, against {money_text(rival['revenue'], currency, cents=False)}."


def _caveat(own: Any, words: Words) -> str:
    gain = "extra sales" if words.liked == "bought" else "what a list would add"
    caveat = f"This is what they {words.liked} anyway, without seeing a list, and no measure of {gain}."
    if own["days_with_data"] < own["days"]:
        return f"The data ends after {own['days_with_data']} of the {own['days']} days. {caveat}"
    return caveat


def _difference(lead: float, low: float, high: float, below: str, currency: str | None = None) -> str:
    """A lead and its interval. `below` is the word for behind."""

    def size(amount: float) -> str:
        return money_text(abs(amount), currency, cents=False)

    def worded(amount: float) -> str:
        return f"{size(amount)} {below if amount < 0 else 'more'}"

    if low < 0 < high:
        interval = f"{worded(low)} to {worded(high)}"
    else:
        interval = " to ".join(map(size, sorted([low, high], key=abs)))
    return f"{worded(lead) if lead else 'none'} (95% interval: {interval})"
