from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import streamlit as st

from rulerec.data.ratings import Ratings
from rulerec.learn import attack, trust
from rulerec.learn.board import parts
from rulerec.learn.lessons.trust import facts, pictures
from rulerec.models.base import Recommender
from rulerec.models.reference import Random
from rulerec.models.registry import METHODS
from rulerec.ui.app import datasets, link
from rulerec.ui.app.waiting import progress_bar
from rulerec.ui.common import widgets
from rulerec.ui.learn.lesson import LessonPage

T = TypeVar("T")

_FIRST_SEED = 3

page = LessonPage("trust")
grid = page.grid


def measured(models: Mapping[str, Recommender], measure: Callable[[Recommender], T]) -> dict[str, T]:
    """Each method's result. Only the movie sample takes a while, so Cancel goes back to the table."""
    results = {}
    with progress_bar("Measuring the methods", partial(link.put, **{page.name("on"): None})) as report:
        for done, (name, model) in enumerate(models.items()):
            report(done, len(models))
            results[name] = measure(model)
    return results


def pick_data() -> tuple[Ratings, bool]:
    """The data to measure on, and whether it is the lesson's small table."""
    if widgets.views(page.name("on"), {"table": "This table", "movies": "The movie sample"}) == "movies":
        return datasets.sample("movies").ratings, False
    grid.check_filled()
    return grid.ratings, True


def list_length(small: bool) -> int:
    return 2 if small else 10


def split() -> None:
    table = facts.SplitTable(grid, page.shuffle_button("shuffle", _FIRST_SEED))
    page.say(table.describe())
    page.draw(
        parts.matrix(grid, marked=table.hidden, judged=not grid.has_stars),
        parts.legend(orange_dashed="hidden from the method"),
    )


def hits() -> None:
    table = facts.SplitTable(grid, page.shuffle_button("shuffle", _FIRST_SEED))
    users = table.judged_users
    with page.picture:
        user = page.pick("Person", "user", users, max(users, key=lambda who: len(table.hidden_likes(who))))
    judged = table.judge(user, page.slider("Places on the list", "places", 2, 1, 5))
    row = parts.matrix(grid, marked=table.hidden, judged=not grid.has_stars, only=user)
    page.draw(row, parts.legend(orange_dashed="hidden from the method"), pictures.hits(judged))
    with page.picture:
        page.say(judged.describe())
    page.show(parts.formulas(judged.precision, judged.recall, judged.f1))


def protocols() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        ratings, small = pick_data()
        seed = page.shuffle_button("shuffle", _FIRST_SEED)
    models = {METHODS["random"].title: Random(seed), **trust.methods(small=small)}
    results = measured(models, partial(trust.f1_by_protocol, ratings, list_length(small), seed))
    page.draw(pictures.protocols(results))
    page.say(facts.describe_protocols(results))


def fake_profiles() -> None:
    ratings, small = pick_data()
    choice, default, most = ("fakes", 3, 10) if small else ("movie_fakes", 30, 100)
    targets = {ratings.label(item): item for item in attack.obscure_items(ratings, 3)}
    item_id = targets[page.pick("The item to push", "target", list(targets), tone="orange")]
    disguises = {name: disguise for disguise, name in attack.DISGUISES.items()}
    disguise = disguises[page.pick("The disguise", "disguise", list(disguises))]
    label = f"Fake profiles among {ratings.n_users:,} real ones"
    n_fakes = page.slider(label, choice, default, 0, most, term="fake_profile")
    push = attack.Attack(ratings, item_id, n_fakes, disguise, list_length(small))
    with page.picture:
        reached = measured(trust.methods(small=small), push.reach)
        page.show(pictures.pushed(push, reached))
        page.say(facts.describe_push(reached))


page.run(split, hits, protocols, fake_profiles)
