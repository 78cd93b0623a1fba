"""The summary page's answer to "Does it beat what we do today?": a backtest or, failing that, a random split."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from rulerec.core.errors import DataError
from rulerec.core.parallel import Progress
from rulerec.core.wording import percent
from rulerec.data.times import are_dates
from rulerec.evaluation import cut, stored
from rulerec.evaluation.backtest import backtest, rivals
from rulerec.evaluation.backtest_verdict import FEWEST_USERS, backtest_verdict
from rulerec.evaluation.run import evaluate
from rulerec.evaluation.summary import verdict
from rulerec.models import capabilities, registry
from rulerec.models.base import Recommender

# The Evaluation page starts from the same two, so that it gives the same figures.
USUAL_DAYS = 30
MOST_USERS = 5000  # judged at each date; more would narrow the intervals little, and take hours

_MOST_USERS_PER_FOLD = 1000
_UNDATED_RIVALS = ("popular", "ease")


class Bar(NamedTuple):
    """One method's result. `length` is its share of the longest bar."""

    name: str
    figure: str
    length: float
    is_ours: bool


class Finding(NamedTuple):
    """The result for one kind of list."""

    topic: str
    headline: str
    details: str
    measure: str  # what the bars show
    bars: list[Bar]


class Findings(NamedTuple):
    """How the model was tested, what came of it, and how far to trust that."""

    procedure: str
    results: list[Finding]
    caveat: str


def find_out(
    model: Recommender,
    title: str,
    results: pd.DataFrame | None,
    sample: str | None,
    progress: Progress | None,
) -> Findings:
    """Put a backtest in words, running it if none is given. Where none can tell, test on a random split."""
    try:
        if results is None:
            results = _backtest(model, title, sample, progress)
    except DataError:
        return _on_random_split(model, title, _why_no_backtest(model), progress)
    if results["users"].iloc[0] < FEWEST_USERS:
        return _on_random_split(model, title, _why_no_backtest(model), progress)
    return _of_backtest(results, model, title)


def _backtest(model: Recommender, title: str, sample: str | None, progress: Progress | None) -> pd.DataFrame:
    """At the usual dates, for new items and, where people buy again, with repeats."""
    ratings = model.ratings
    models = {title: model} | {name: rival for name, rival in rivals().items() if name != title}
    repeats = [False, True] if ratings.has_repeats and capabilities.lists_repeats(model) else [False]
    dates = cut.usual_dates(ratings, USUAL_DAYS)
    known = stored.backtest(sample, models, ratings, dates, USUAL_DAYS)
    if known is not None:
        return known[known["repeats"].isin(repeats)]
    # The earlier dates only show whether the lead over the simple lists is steady.
    slow = [name for name, rival in models.items() if name != title and capabilities.learns_at_fit(rival)]
    return backtest(
        models,
        ratings,
        dates,
        USUAL_DAYS,
        repeats,
        max_users=MOST_USERS,
        first_date_only=slow,
        progress=progress,
    )


def _why_no_backtest(model: Recommender) -> str:
    """The cause, for a reader who has no setting to change."""
    ratings = model.ratings
    if ratings.time_span is None or not are_dates(*ratings.time_span):
        return "This data has no dates"
    if not ratings.has_users:
        return "This data follows nobody from one day to the next"
    if cut.obstacle(ratings, USUAL_DAYS):
        return "The history is too short"
    return f"Too few {ratings.words.users} came back in the last {USUAL_DAYS} days"


def _of_backtest(results: pd.DataFrame, model: Recommender, title: str) -> Findings:
    """A finding for each kind of list."""
    words = model.ratings.words
    findings = []
    for repeats, rows in results.groupby("repeats"):
        said = backtest_verdict(rows, title if title in set(rows["model"]) else None)
        hit_rates = rows[rows["at"] == rows["at"].iloc[0]].set_index("model")["hit_rate"]
        findings.append(
            Finding(
                f"With {words.items} {words.liked} before" if repeats else f"New {words.items} only",
                said.headline,
                " ".join(filter(None, [said.people, said.money, said.others, said.dates])),
                f"Share of {words.users} {words.who} {words.liked} from their list",
                _bars(hit_rates, title, percent),
            )
        )
    day, days = results["at"].iloc[0], results["days"].iloc[0]
    procedure = (
        f"Each method learned from the data before {day.day} {day:%B %Y} and listed {results.attrs.get('n', 10)} "
        f"{words.items} for each {words.user}. The lists were then checked against the next {days} days."
    )
    return Findings(procedure, findings, said.caveat)


def _on_random_split(model: Recommender, title: str, cause: str, progress: Progress | None) -> Findings:
    """The weaker test that any data allows."""
    words = model.ratings.words
    others = [registry.METHODS[key] for key in _UNDATED_RIVALS]
    models = {title: model} | {method.title: method.model() for method in others if method.title != title}
    try:
        results = evaluate(
            models, model.ratings, max_users=_MOST_USERS_PER_FOLD, fallback=True, progress=progress
        )
    except DataError:
        return Findings(
            f"{cause}, and it is too small to hide a part of it, so nothing was measured.", [], ""
        )
    procedure = (
        f"{cause}, so there is no backtest. Instead, a random quarter of the data was hidden, four times over, "
        f"and each method listed 10 {words.items} for each {words.user} from the rest. "
        "Where it had nothing to go on, it listed the most popular ones, as it does in use."
    )
    headline, _, details = verdict(results).partition(". ")
    measure = "nDCG: how well the lists found what was hidden, from 0 to 1"
    bars = _bars(results.groupby("model")["ndcg"].mean(), title, "{:.3f}".format)
    caveat = (
        "A random split is kinder than real life, where demand moves on, and no measure of what a list adds."
    )
    finding = Finding("On a random split", headline.rstrip(".") + ".", details, measure, bars)
    return Findings(procedure, [finding], caveat)


def _bars(values: pd.Series, ours: str, worded: Callable[[float], str]) -> list[Bar]:
    """A bar for each method, the longest first."""
    longest = values.max() or 1
    ranked = values.sort_values(ascending=False, kind="stable")
    return [Bar(str(name), worded(value), value / longest, name == ours) for name, value in ranked.items()]
