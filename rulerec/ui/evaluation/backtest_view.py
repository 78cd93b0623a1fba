"""The backtest on the Evaluation page: its controls, its run in the background, and its verdict."""

import datetime
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.messages import Message, Setting
from rulerec.core.parallel import Progress
from rulerec.data.times import DAY, as_seconds, day_text
from rulerec.evaluation import stored
from rulerec.evaluation.backtest import rivals
from rulerec.evaluation.backtest_verdict import FEWEST_USERS, backtest_verdict
from rulerec.evaluation.cut import dates_back_from, obstacle, usual_dates
from rulerec.evaluation.run import for_file
from rulerec.models import registry
from rulerec.models.capabilities import lists_only_repeats, lists_repeats
from rulerec.ui.app import datasets, jobs, link, settings
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, downloads, widgets
from rulerec.ui.evaluation import evaluation_controls, evaluation_views, handover
from rulerec.ui.evaluation.experiment import colors
from rulerec.viz import evaluation as figures
from rulerec.viz.handouts.summary_findings import MOST_USERS, USUAL_DAYS

_LISTS = {"new": "Only what is new to them", "repeats": "With repeat purchases"}
_DAYS = {days: f"The next {days} days" for days in (7, 14, 30, 60, 90, 180, 365)}


@dataclass(frozen=True, eq=False)
class Backtest:
    """A call of `rr.backtest`, as the app makes it."""

    dataset: Dataset
    models: dict[str, rr.Recommender]  # by title: the one in question, then its rivals
    dates: list[float]  # the one that was chosen, then earlier ones
    days: int

    @property
    def modes(self) -> list[bool]:
        """The values of `repeats`. One fit serves both, so both are always computed."""
        return [False, True] if self.dataset.ratings.has_repeats else [False]

    def key(self, at: float) -> tuple:
        """Equal for equal results at one date."""
        return *((model.settings, model.business_rules) for model in self.models.values()), at, self.days

    def stored(self, at: float) -> pd.DataFrame | None:
        """The results at one date, if they were computed ahead."""
        return stored.backtest(self.dataset.sample, self.models, self.dataset.ratings, [at], self.days)

    def run(self, at: float, progress: Progress) -> pd.DataFrame:
        """The results at one date, computed inside a job."""
        ratings = self.dataset.ratings
        work = partial(
            rr.backtest, self.models, ratings, at, self.days, self.modes, max_users=MOST_USERS, n_jobs=1
        )
        return jobs.compute(work, ratings, progress)

    def code(self, repeats: bool) -> list[str]:
        """The lines that repeat it, given `ratings`."""
        options = f"at={list(map(day_text, self.dates))}, days={self.days}, repeats={repeats}"
        return [
            *code.unfitted_models(self.models),
            f"result = rr.backtest(models, ratings, {options}, max_users={MOST_USERS})",
            "print(rr.verdict(result))",
        ]


def show(visit: Visit) -> None:
    """The whole view."""
    backtest, repeats = _choose(visit)
    if backtest is None:
        return
    body = st.container()  # filled below, so that the progress bar stands under what is known so far
    results, were_stored = _results(backtest)
    if results is None:
        return
    shown = results[results["repeats"] == repeats]
    with body:
        if shown.empty or shown["at"].iloc[0] != results["at"].iloc[0]:
            widgets.notice(
                f"Nobody took anything new in these days. Under “Lists”, choose “{_LISTS['repeats']}”."
            )
        elif shown["users"].iloc[0] < FEWEST_USERS:
            _show_too_few(visit, backtest, shown)
        else:
            _show_results(backtest, shown)
            widgets.text(_how_made(backtest, repeats, were_stored), muted=True)
    with st.container(horizontal=True):
        downloads.table_menu(
            "backtest", lambda: for_file(results, visit.dataset.title), "Download the figures"
        )
        with st.popover("A page to hand over", icon=":material/print:"):
            handover.summary_page(visit)
    code.show_lines(*code.data_setup(visit), *backtest.code(repeats))


def _choose(visit: Visit) -> tuple[Backtest | None, bool]:
    """Draws the controls. Returns what they ask for, unless the history is too short, and whether with repeats."""
    ratings = visit.ratings
    with st.container(horizontal=True, vertical_alignment="bottom"):
        days = link.choice("days", _DAYS, USUAL_DAYS)
        too_short = obstacle(ratings, days)
        at = None if too_short else _choose_day(ratings, days)
        widgets.select_box("days", "Judge on", _DAYS, days)
        repeats = ratings.has_repeats and _choose_repeats(visit)
        rules = evaluation_controls.business_rules(visit)
    if at is None:
        assert too_short is not None
        widgets.notice(too_short.worded(_on_screen))
        _offer_random_split()
        return None, False
    title = registry.METHODS[visit.method].title
    models = {title: visit.settings_of(visit.method).with_rules(rules)}
    models |= {other: model for other, model in rivals().items() if other != title}
    return Backtest(visit.dataset, models, dates_back_from(ratings, at, days), days), repeats


def _choose_repeats(visit: Visit) -> bool:
    has_only_repeats = lists_only_repeats(visit.settings_of(visit.method))
    usual = "repeats" if visit.repeats or has_only_repeats else "new"
    return widgets.select("lists", "Lists", _LISTS, usual) == "repeats"


def _choose_day(ratings: rr.Ratings, days: int) -> float:
    assert ratings.time_span is not None
    first, last = (_as_date(moment) for moment in ratings.time_span)
    first += datetime.timedelta(days=1)
    day = _as_date(usual_dates(ratings, days)[0])
    if link.texts("at"):
        try:
            linked = datetime.date.fromisoformat(link.text("at"))
        except ValueError:
            linked = None
        if linked and first <= linked <= last:
            day = linked
        else:
            link.reject("at", f"The link’s day is not one from {first} to {last}, so it was left out.")
    st.date_input(
        "Learn from all before", min_value=first, max_value=last, format="YYYY-MM-DD", **link.bind("at", day)
    )
    return as_seconds(day, "at")


def _as_date(seconds: float) -> datetime.date:
    return datetime.date.fromisoformat(day_text(seconds))


def _results(backtest: Backtest) -> tuple[pd.DataFrame | None, bool]:
    """The results at the dates that are done, and whether all were stored. The next date is set running."""
    finished = datasets.session_state_of(backtest.dataset).setdefault("backtests", {})
    tables, were_stored = [], True
    for at in backtest.dates:
        table = backtest.stored(at)
        if table is None:
            were_stored = False
            if backtest.key(at) not in finished and not _run(backtest, at, finished):
                break
            table = finished[backtest.key(at)]
        if table is not None:
            tables.append(table)
        if tables[0]["users"].max() < FEWEST_USERS:
            break  # with so few, more dates would say nothing
    return (pd.concat(tables, ignore_index=True) if tables else None), were_stored


def _run(backtest: Backtest, at: float, finished: dict) -> bool:
    """Start the job for one date, or follow it. Returns whether its result is now in `finished`."""
    key = backtest.key(at)
    signature = backtest.dataset, key
    start = partial(jobs.start, "backtest", signature, partial(backtest.run, at))
    if not jobs.started("backtest", signature):
        if jobs.was_cancelled("backtest", signature):
            st.button(
                "Run the backtest", type="primary", icon=":material/play_arrow:", key="run", on_click=start
            )
            return False
        start()
    is_first = at == backtest.dates[0]
    label = f"Learning from all before {day_text(at)}" if is_first else f"Checking the lead at {day_text(at)}"
    try:
        table = jobs.result("backtest", signature, label)
    except rr.RulerecError as error:
        if is_first:
            widgets.notice(error.message.worded(_on_screen), "warning")
            _offer_random_split()
            return False
        finished[key] = None  # nobody came back after an earlier date, which only makes the dates fewer
        return True
    if table is not None:
        finished[key] = table
    return table is not None


def _on_screen(setting: Setting) -> str:
    labels = {"at": "“Learn from all before”", "days": "“Judge on”"}
    return labels.get(setting.name) or settings.in_plain_words(Message(setting))


def _show_results(backtest: Backtest, results: pd.DataFrame) -> None:
    ratings, title = backtest.dataset.ratings, next(iter(backtest.models))
    words, first = ratings.words, results[results["at"] == results["at"].iloc[0]]
    if title not in set(first["model"]):
        widgets.notice(f"{title} lists nothing new. Under “Lists”, choose “{_LISTS['repeats']}”.")
        return
    verdict = backtest_verdict(results, title)
    widgets.html(figures.verdict_box(verdict))
    if first["repeats"].any() and not lists_repeats(backtest.models[title]):
        widgets.text(
            f"{title} lists only what is new to someone, so here it misses every repeat.", muted=True
        )

    panels = st.columns(2 if "revenue" in first else 1, gap="medium")
    with panels[0]:
        widgets.subheading(
            f"{words.users.capitalize()} with a hit", "In their list of ten, with 95% intervals."
        )
        widgets.html(figures.hit_bars(first, colors()))
    if "revenue" in first:
        with panels[1]:
            widgets.subheading(f"Spent on the {words.items} listed", "Less returns.")
            widgets.html(figures.revenue_bars(first, colors(), ratings.currency))

    own = results[results["model"] == title]
    if len(own) > 1:
        about = f"{words.users.capitalize()} with a hit, more or fewer than with the best simple list at each date."
        widgets.subheading("Is the lead steady?", f"{about} The lines are 95% intervals.")
        widgets.chart(figures.leads(own, colors()[title], words), f"The lead of {title} at each date")
    _table(results, ratings)


def _table(results: pd.DataFrame, ratings: rr.Ratings) -> None:
    number = st.column_config.NumberColumn
    columns = {
        "at": st.column_config.DateColumn("From", format="YYYY-MM-DD"),
        "model": "Method",
        "users": number(ratings.words.users.capitalize(), format="%,d"),
        "hits": number("With a hit", format="%,d"),
        "hit_rate": number("Share", format="percent"),
        "revenue": number(f"Spent ({ratings.currency})" if ratings.currency else "Spent", format="%,.0f"),
        "ndcg": number("nDCG", format="%.3f", help=evaluation_views.ABOUT["ndcg"]),
    }
    with st.expander("Every figure", icon=":material/table:", type="compact"):
        table = results[[name for name in columns if name in results]].round({"hit_rate": 3})
        widgets.table(table, "The backtest at each date", rows=15, column_config=columns)


def _show_too_few(visit: Visit, backtest: Backtest, results: pd.DataFrame) -> None:
    """Say so, and turn to the test that respects time but needs nobody to come back."""
    words = visit.ratings.words
    widgets.subheading(
        f"Which method finds what each {words.user} {words.liked} last?",
        f"Too few {words.users} came back after this day for a backtest, so we hide each one’s latest quarter instead.",
    )
    models = {title: model for title, model in backtest.models.items() if not lists_only_repeats(model)}
    evaluation_views.show_latest(visit, models)
    verdict = backtest_verdict(results)
    widgets.text(
        " ".join(filter(None, ["The backtest itself:", verdict.people, verdict.money, verdict.caveat])),
        muted=True,
    )
    _offer_random_split()


def _offer_random_split() -> None:
    st.button(
        "Use a random split", key="random_split", on_click=link.put, kwargs={"test": "all", "split": "random"}
    )


def _how_made(backtest: Backtest, repeats: bool, were_stored: bool) -> str:
    words, at = backtest.dataset.ratings.words, backtest.dates[0]
    last_day = day_text(at + (backtest.days - 1) * DAY)
    return (
        f"{evaluation_views.origin(were_stored)}. Each method learns from the rows before {day_text(at)} and lists "
        f"ten {words.items} for each {words.user}. We judge those who were there before that day and, by "
        f"{last_day}, {words.liked} something{'' if repeats else ' new to them'}. "
        f"{evaluation_views.tuning_caveat(backtest.dataset, backtest.models)}"
    ).strip()
