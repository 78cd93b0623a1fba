"""Replays history: learn from what came before a day, and judge the lists by what people did next."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Message, Setting
from rulerec.core.parallel import Progress, run_jobs
from rulerec.data.folds import Fold, padded, sample_users, split_at_date
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.data.times import DAY, Moment, as_seconds, day_text
from rulerec.evaluation.cut import usual_dates, without_history
from rulerec.evaluation.protocols import margin
from rulerec.evaluation.run import Models, Steps, check_models
from rulerec.models.base import Recommender, fit_on_past
from rulerec.models.baselines import Popular
from rulerec.models.capabilities import lists_only_repeats, lists_repeats
from rulerec.models.reference import EASE
from rulerec.models.registry import METHODS
from rulerec.models.timely import BuyAgain, Trending

# The lists that a shop can make without a recommender, by their name in the column `simple`.
SIMPLE = {Popular: "popular", Trending: "trending", BuyAgain: "again"}

_USERS_PER_JOB = 250


class _Outcomes(NamedTuple):
    """How one model's lists fared, with a value for each user judged."""

    hit: Floats  # 1 if they liked something on their list
    ndcg: Floats
    served: Floats  # 1 if they had a list
    revenue: Floats | None  # their net spend on listed items


def backtest(
    models: Models,
    ratings: Ratings,
    at: Moment | Iterable[Moment] | None = None,
    days: int = 30,
    repeats: bool | Iterable[bool] = False,
    *,
    n: int = 10,
    max_users: int | None = None,
    first_date_only: Collection[str] = (),
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Fit copies of the models on the rows before a day, and judge their lists on the days after it.

    Everyone is judged who has rows before that day and a like in those days. Someone without a list counts
    as 0, unless the model is `with_fallback()`. `rr.verdict` puts the result in words.

    Parameters
    ----------
    models : mapping of str to Recommender
        The models by name. They stay as they are.
    ratings : Ratings
        Data with dates.
    at : date, text such as "2024-01-31", or a list of them, optional
        The first day that is hidden, in UTC. By default, `days` before the end of the data.
    days : int
        How many days to judge on.
    repeats : bool, or a list of both
        If false, only items new to a user are listed and counted, and `BuyAgain` is left out.
    n : int
        The length of a list.
    max_users : int, optional
        Judge a random sample of so many users. The models still learn from everyone.
    first_date_only : list of str
        The names of models that sit out the further dates, which saves their fits.
    n_jobs : int
        Threads; -1 is one for each core.
    progress : callable, optional
        Called with (done, total). It cancels the run by raising.

    Returns
    -------
    DataFrame
        A row for each model, date and value of `repeats`: `model`, `users` judged, `hits` (users with a hit
        in their list), `hit_rate`, `ndcg`, `mailed` (all who would have got a list) and, where there are prices,
        `revenue` (their net spend on listed items).
        `lead` is the hits less those of `rival`, the best simple list; `lead_low` and `lead_high`
        are its 95% interval. docs/backtest.md has the other columns. A further date, or one of both values
        of `repeats`, has no rows if it has nobody to judge.

    Examples
    --------
    >>> models = {"popular": rr.Popular(), "again": rr.BuyAgain()}
    >>> results = rr.backtest(models, rr.load_sample("supermarket"), at="2017-02-01", repeats=True)
    >>> results[["model", "users", "hit_rate"]].round(2)
         model  users  hit_rate
    0  popular   1772      0.89
    1    again   1772      0.88
    """
    check_models(models)
    check_ratings(ratings)
    check_count("days", days)
    check_count("n", n)
    if max_users is not None:
        check_count("max_users", max_users)
    for name in first_date_only:
        check_choice("first_date_only", name, models)
    if reason := without_history(ratings):
        raise DataError(reason)
    given = usual_dates(ratings, days)[:1] if at is None else _listed(at)
    moments = _listed([as_seconds(one, "at") for one in given])  # a day counts once, however it is written
    modes = [bool(mode) for mode in _listed(repeats)]
    models = entrants(models, any(modes))
    staying = {name: model for name, model in models.items() if name not in first_date_only}
    by_date = [models, *[staying] * (len(moments) - 1)]

    steps = Steps(progress, sum(map(len, by_date)))
    tables: list[pd.DataFrame] = []
    for moment, taking_part in zip(moments, by_date, strict=True):
        fold = split_at_date(ratings, moment, days)
        folds = {mode: fold if mode else fold.without_repeats for mode in modes}
        judged = {mode: sample_users(one.users, max_users) for mode, one in folds.items() if len(one.users)}
        if not judged and not tables:
            raise DataError(_nobody_to_judge(ratings, moment, days, any(modes)))
        if not judged:
            continue
        outcomes: dict[bool, dict[str, _Outcomes]] = {mode: {} for mode in judged}
        for name, model in taking_part.items():
            fitted = fit_on_past(model, fold.train, ratings, steps.check_in)
            for mode, lists in _lists(fitted, judged, n, n_jobs, steps).items():
                outcomes[mode][name] = _outcomes(folds[mode], judged[mode], padded(lists, n))
            steps.advance()
        for mode in filter(outcomes.get, judged):
            table = _compared(outcomes[mode], models).assign(
                at=pd.Timestamp(moment, unit="s"),
                days=days,
                days_with_data=min(days, int(np.ceil((ratings.now - moment) / DAY))),
                repeats=mode,
                eligible=len(folds[mode].users),
                mailed=fold.test.shape[0],
            )
            tables.append(table)
    return with_conditions(pd.concat(tables, ignore_index=True), ratings, n)


def rivals() -> dict[str, Recommender]:
    """What the app and the command always compare with, by title: the simple lists and the black box."""
    return {method.title: method.model() for method in METHODS.values() if method.model in (*SIMPLE, EASE)}


def with_conditions(results: pd.DataFrame, ratings: Ratings, n: int = 10) -> pd.DataFrame:
    """The results, marked with how they were measured, and with the words and the currency for a verdict."""
    results.attrs.update(protocol="backtest", split="date", n=n, who=ratings.who, currency=ratings.currency)
    return results


def _listed(value: Any) -> list[Any]:
    """One value or several, as a list without duplicates."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    return list(dict.fromkeys(value)) or [None]


def entrants(models: Models, repeats: bool) -> Models:
    """The models that take part: without repeats, all but `BuyAgain`."""
    left = {name: model for name, model in models.items() if repeats or not lists_only_repeats(model)}
    if not left:
        raise SettingError(
            "BuyAgain lists nothing new. Add another model, or use ", Setting("repeats", True), "."
        )
    return left


def _nobody_to_judge(ratings: Ratings, at: float, days: int, repeats: bool) -> Message:
    if at >= ratings.now:
        return Message(
            f"The data ends on {day_text(ratings.now - 1)}, so there is nothing to judge on. Move ",
            Setting("at"),
            " back.",
        )
    words = ratings.words
    like = words.like if repeats else f"new {words.like}"
    return Message(
        f"No {words.user} from before {day_text(at)} has a {like} in the {days} days from then. Change ",
        Setting("at"),
        ", raise ",
        Setting("days"),
        ", or evaluate on a random split.",
    )


def _lists(
    model: Recommender, judged: dict[bool, Ints], n: int, n_jobs: int, steps: Steps
) -> dict[bool, list[Ints]]:
    """The lists of the users judged, by each value of `repeats` that the model takes part in."""
    lists = {}
    known: dict[int, Ints] = {}
    for repeats, users in judged.items():
        if not repeats and lists_only_repeats(model):
            continue
        # A model that cannot list repeats gives the same lists both ways, so those are kept.
        if lists_repeats(model):
            known = {}
        asked = np.setdiff1d(users, list(known))
        chunks = np.array_split(asked, len(asked) // _USERS_PER_JOB + 1)
        shared = model.with_repeats(repeats), n
        done = run_jobs(_list_chunk, shared, chunks, n_jobs=n_jobs, progress=steps.check_in)
        known |= zip(asked.tolist(), chain.from_iterable(done), strict=True)
        lists[repeats] = [known[user] for user in users.tolist()]
    return lists


def _list_chunk(shared: tuple[Recommender, int], users: Ints) -> list[Ints]:
    model, n = shared
    ratings = model.ratings
    lists = []
    for user in users.tolist():
        if user < ratings.n_users:
            lists.append(model.top(ratings.profile_at(user), n)[0])
        else:  # they had returned all that they bought, so the model does not know them
            lists.append(model.top(ratings.profile(), n)[0] if model._falls_back else np.empty(0, np.int32))
    return lists


def _outcomes(fold: Fold, users: Ints, lists: Ints) -> _Outcomes:
    ndcg = fold.ndcg(users, lists)
    revenue = None
    if fold.spend is not None:
        places, ranks = np.nonzero(lists >= 0)
        listed = sparse.csr_array(
            (np.ones(len(places)), (places, lists[places, ranks])), fold.spend[users].shape
        )
        revenue = (listed * fold.spend[users]).sum(axis=1)
    return _Outcomes(np.sign(ndcg), ndcg, (lists[:, 0] >= 0).astype(float), revenue)


def _compared(outcomes: dict[str, _Outcomes], models: Models) -> pd.DataFrame:
    """Sums each model's outcomes, and compares them user by user with those of its rival."""
    best_first = sorted(outcomes, key=lambda name: (-outcomes[name].hit.sum(), -outcomes[name].ndcg.sum()))
    simple = [name for name in best_first if type(models[name]) in SIMPLE]
    rows = []
    for name, own in outcomes.items():
        rival = next((other for other in simple + best_first if other != name), None)
        theirs = own if rival is None else outcomes[rival]
        row = {
            "model": name,
            "users": len(own.hit),
            "hits": int(own.hit.sum()),
            "hit_rate": own.hit.mean(),
            "hit_rate_margin": margin(own.hit),
            "ndcg": own.ndcg.mean(),
            "served": own.served.mean(),
            "simple": SIMPLE.get(type(models[name]), ""),
            "rival": rival,
            **_lead("lead", own.hit - theirs.hit),
        }
        if own.revenue is not None and theirs.revenue is not None:
            row |= {"revenue": own.revenue.sum(), **_lead("revenue_lead", own.revenue - theirs.revenue)}
        rows.append(row)
    return pd.DataFrame(rows)


def _lead(name: str, differences: Floats) -> dict[str, float]:
    """The sum of the users' differences, with its 95% interval."""
    lead, spread = differences.sum(), len(differences) * margin(differences)
    return {name: lead, f"{name}_low": lead - spread, f"{name}_high": lead + spread}
