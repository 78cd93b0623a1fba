from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import streamlit as st

from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.learn import attack, trust
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.lessons.trust import facts
from rulerec.models.base import Recommender
from rulerec.models.reference import Random
from rulerec.ui.app import datasets, link
from rulerec.ui.app.waiting import progress_bar
from rulerec.ui.common import widgets
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, ORANGE, RED

T = TypeVar("T")

_FIRST_SEED = 3

page = LessonPage("trust")
grid, text = page.grid, page.text


def measured(models: Mapping[str, Recommender], measure: Callable[[Recommender], T]) -> dict[str, T]:
    """Each method's result. Only the movie sample takes a while, so Cancel goes back to the table."""
    results = {}
    with progress_bar("Measuring the methods", partial(link.put, **{page.name("on"): None})) as report:
        for done, (name, model) in enumerate(models.items()):
            report(done, len(models))
            results[name] = measure(model)
    return results


def pick_data() -> tuple[Ratings, dict[str, Recommender], int]:
    """The data to measure on, the methods that suit it, and the length of their lists."""
    if widgets.views(page.name("on"), {"table": "This table", "movies": "The movie sample"}) == "movies":
        return datasets.sample("movies").ratings, trust.methods(small=False), 10
    return grid.ratings, trust.methods(small=True), 2


def draw_hidden(table: facts.SplitTable, only: str = "") -> None:
    matrix = parts.matrix(grid, marked=table.hidden, judged=not grid.has_stars, only=only)
    page.draw(matrix, parts.legend(orange_dashed="hidden from the method"))


def split() -> None:
    table = facts.SplitTable(grid, page.shuffle_button("shuffle", _FIRST_SEED))
    page.say(table.describe())
    draw_hidden(table)


def hits() -> None:
    table = facts.SplitTable(grid, page.shuffle_button("shuffle", _FIRST_SEED))
    users = [grid.users[user] for user in facts.users_to_judge(table.fold)]
    with page.picture:
        user = page.pick("Person", "user", users, max(users, key=lambda who: len(table.hidden_likes(who))))
    judged = table.judge(user, page.slider("Places on the list", "places", 2, 1, 5))

    def tags(label: str, items: list[str], miss: str) -> str:
        return macros.tags(
            label, [(f"{item} ✓", "green") if item in judged.hits else (item, miss) for item in items]
        )

    draw_hidden(table, only=user)
    recommended = tags("Recommended by global rules", judged.recommended, "orange")
    with page.picture:
        page.show(macros.across([recommended, tags("Hidden likes", judged.hidden_likes, "blue")]))
        page.say(judged.describe())
    page.show(parts.formulas(judged.precision, judged.recall, judged.f1))


def protocols() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        ratings, models, n = pick_data()
        seed = page.shuffle_button("shuffle", _FIRST_SEED)
    results = measured({"Random": Random(seed), **models}, partial(facts.f1_by_protocol, ratings, n, seed))
    charts = []
    for protocol in ("paper", "ranking"):
        best = max(f1[protocol] for f1 in results.values())
        bars = [
            parts.bar(name, f1[protocol], ORANGE if f1[protocol] == best else GRAY)
            for name, f1 in results.items()
        ]
        charts.append(parts.chart(text(protocol), bars))
    page.draw(*charts)
    page.say(text("protocols", popular=results["Most popular"], nrr=results["NRR"], random=results["Random"]))


def fake_profiles() -> None:
    ratings, models, n = pick_data()
    choice, default, most = ("fakes", 3, 10) if ratings is grid.ratings else ("movie_fakes", 30, 100)
    targets = {ratings.label(item): item for item in attack.obscure_items(ratings, 3)}
    item_id = targets[page.pick("The item to push", "target", list(targets), tone="orange")]
    disguises = {name: disguise for disguise, name in attack.DISGUISES.items()}
    disguise = disguises[page.pick("The disguise", "disguise", list(disguises))]
    label = f"Fake profiles among {ratings.n_users:,} real ones"
    n_fakes = page.slider(label, choice, default, 0, most, term="fake_profile")
    with page.picture:
        reached = measured(models, lambda model: attack.reach(model, ratings, item_id, n_fakes, disguise, n))
        bars = []
        for name, (before, after, _) in reached.items():
            color = RED if after > before else GRAY
            bars.append(Bar(name, f"{percent(before)} → {percent(after)}", after, color, tick=before))
        note = macros.note(text("measured_on", n_users=reached["NRR"].users))
        page.show(macros.title(text("reach", n=n)), parts.bars(bars), note)
        page.say(facts.describe_push(reached))


page.run(split, hits, protocols, fake_profiles)
