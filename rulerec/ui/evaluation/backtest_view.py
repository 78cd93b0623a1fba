"""The backtest on the Evaluation page: its controls, its run in the background, and its verdict."""

import datetime
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.wording import counted
from rulerec.data.times import DAY, day_text
from rulerec.evaluation import cut
from rulerec.evaluation.plans import MOST_BACKTESTED, USUAL_DAYS, Backtest, HiddenLikes, with_rivals
from rulerec.evaluation.result import Evaluation
from rulerec.evaluation.run import identities
from rulerec.models.capabilities import lists_only_repeats
from rulerec.ui.app import datasets, jobs, link, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, widgets
from rulerec.ui.evaluation import hidden_view, shared
from rulerec.viz import evaluation as figures

_LISTS = {"new": "Only what is new to them", "repeats": "With repeat purchases"}
_DAYS = {days: f"The next {days} days" for days in (7, 14, 30, 60, 90, 180, 365)}


def show(visit: Visit) -> None:
    """The whole view."""
    plan = _choose(visit)
    # Both kinds of list come from one run, and each one's result is kept for the visit.
    known = datasets.session_state_of(visit.dataset).setdefault("backtests", {})
    key = identities(plan.models), tuple(plan.dates), plan.days
    if key not in known:
        stored = plan.stored()
        rows = _computed(plan, (visit.dataset, key)) if stored is None else stored
        if rows is None:
            return
        known[key] = {
            mode: replace(plan, repeats=mode).result(rows, stored is not None) for mode in (False, True)
        }
    result = known[key][plan.repeats]
    if result is None or not result.leads:
        _show_stand_in(visit, plan.stand_in())
        return
    _show_result(result)
    with st.container(horizontal=True):
        shared.offer_summary(visit, result)
        shared.offer_figures(visit, result, "backtest")
    code.show_lines(*code.data_setup(visit), *_code(plan))


def _choose(visit: Visit) -> Backtest:
    """Draws the controls, and returns what they ask for. Too short a history has no dates."""
    ratings, model = visit.ratings, visit.settings_of(visit.method)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        days = link.choice("days", _DAYS, USUAL_DAYS)
        dates = [] if cut.obstacle(ratings, days) else _choose_dates(ratings, days)
        widgets.select_box("days", "Judge on", _DAYS, days)
        repeats = ratings.has_repeats and (
            lists_only_repeats(model)
            or widgets.select("lists", "Lists", _LISTS, "repeats" if visit.repeats else "new") == "repeats"
        )
        rules = shared.business_rules(visit)
    return Backtest(ratings, with_rivals(model.with_rules(rules)), dates, days, repeats, visit.dataset.sample)


def _choose_dates(ratings: rr.Ratings, days: int) -> list[float]:
    first_day, last_day = cut.first_and_last_day(ratings)
    first, last = _as_date((first_day + 1) * DAY), _as_date(last_day * DAY)
    try:
        dates = cut.usual_dates(ratings, days, link.text("at") or None)
    except rr.SettingError:
        link.reject("at", f"The link’s day is not one from {first} to {last}, so it was left out.")
        dates = cut.usual_dates(ratings, days)
    bound = link.bind("at", _as_date(dates[0]))
    st.date_input("Learn from all before", min_value=first, max_value=last, format="YYYY-MM-DD", **bound)
    return dates


def _as_date(seconds: float) -> datetime.date:
    return datetime.date.fromisoformat(day_text(seconds))


def _computed(plan: Backtest, signature: object) -> pd.DataFrame | None:
    """The rows. Until they are done, this starts their job or draws its progress."""
    start = partial(jobs.start, "backtest", signature, partial(jobs.compute, plan.run, plan.ratings))
    if not jobs.started("backtest", signature):
        if jobs.was_cancelled("backtest", signature):
            st.button(
                "Run the backtest", type="primary", icon=":material/play_arrow:", key="run", on_click=start
            )
            return None
        start()
    return jobs.result("backtest", signature, f"Replaying history at {counted(len(plan.dates), 'date')}")


def _show_result(result: Evaluation) -> None:
    words, has_prices = result.ratings.words, "revenue" in result.table
    widgets.html(figures.parts.verdict(result.verdict))
    panels = st.columns(2 if has_prices else 1, gap="medium")
    with panels[0]:
        widgets.subheading(result.measure, "Lines are 95% intervals.")
        widgets.html(figures.score_bars(result))
    if has_prices:
        with panels[1]:
            widgets.subheading(f"Spent on the {words.items} listed", "Less returns.")
            widgets.html(figures.revenue_bars(result))
    widgets.text(result.about_rivals, muted=True)
    if len(result.leads) > 1:
        widgets.subheading("Is the lead steady?")
        widgets.html(figures.parts.dates(result.leads))
    shared.how_made(result)


def _show_stand_in(visit: Visit, stand_in: HiddenLikes) -> None:
    """Turn to the test that respects time, but needs nobody to come back."""
    words = visit.ratings.words
    widgets.subheading(
        f"Which method finds what each {words.user} {words.liked} last?",
        f"{stand_in.no_backtest} We hide each one’s latest {words.likes} instead.",
    )
    try:
        hidden_view.show_plan(visit, stand_in, unasked=True)
    except rr.RulerecError as error:
        widgets.notice(settings.in_plain_words(error.message), "warning")
        to_random = partial(link.put, test="all", split="random")
        st.button("Use a random split", key="random_split", on_click=to_random)


def _code(plan: Backtest) -> list[str]:
    """The lines that repeat it, given `ratings`."""
    calls = {title: f"{code.model_code(model)}.with_fallback()" for title, model in plan.models.items()}
    options = f"at={list(map(day_text, plan.dates))}, days={plan.days}, repeats={plan.repeats}"
    return [
        *code.models(calls),
        f"result = rr.backtest(models, ratings, {options}, max_users={MOST_BACKTESTED})",
        "print(rr.verdict(result))",
    ]
