"""Every step of every lesson, on its example and on generated tables, at each value of each control.

The real pages run on Streamlit's own widgets, but without a server or AppTest, which makes a run ten times as quick.
Set LESSON_SEEDS for more tables.
"""

import json
import logging
import os
import re
from html import unescape
from random import Random

import numpy as np
import pytest
import streamlit as st
from learn.arithmetic import wrong_sums

from rulerec.core.home import HOME
from rulerec.learn.course import BY_NAME
from rulerec.learn.grid import MOST_ITEMS, MOST_USERS, Grid
from rulerec.ui.app import link, shell
from rulerec.ui.learn import editor, lesson

SEEDS = range(int(os.environ.get("LESSON_SEEDS", 3)))
MARKUP = "<img src=x>"
STEPS = [(name, place) for name, each in BY_NAME.items() for place, _ in enumerate(each.steps, 1)]
ODD_TABLES = [
    "user,A,B\nU1,,\nU2,,",
    "user,A\nU1,1",
    "user,A,B\nU1,0,0\nU2,0,0",
    "user,A,B,C\nU1,1,,\nU2,,1,\nU3,,,",
    "user,A,B\nU1,1,\nU2,1,\nU3,1,1",  # one item is frequent
    "user," + ",".join("ABCDEFGHIJ") + "".join(f"\nU{user}" + ",1" * 10 for user in range(14)),
]


def generated_table(seed):
    """Likes, likes and dislikes, or stars, in turn. Some names are markup, capitals or numbers."""
    rng = Random(seed)
    users = [MARKUP, *(f"U{n}" for n in range(rng.randint(1, MOST_USERS - 1)))]
    names = [MARKUP, "RED MUG", "BLUE MUG", "7", "007", "é", "a,b", "M*A*S*H", "Tea", "Jam"]
    items = rng.sample(names, rng.randint(2, MOST_ITEMS if seed % 5 == 4 else 6))
    scale, share = [[1], [0, 1, 1], [1, 2, 3, 3.5, 4, 5]][seed % 3], rng.uniform(0.3, 0.8)
    values = {(user, item): rng.choice(scale) for user in users for item in items if rng.random() < share}
    return Grid.of(users, items, values).to_text()


class Screen:
    """Runs a step as a link would, and keeps what it draws and the values that its controls offer."""

    def __init__(self, monkeypatch, name, step):
        self.prefix, self.step = f"l{BY_NAME[name].address}_", step
        path = HOME / "pages" / f"{BY_NAME[name].page}.py"
        self.script = compile(path.read_text(encoding="utf-8"), path, "exec")
        slider, shuffle_button = st.slider, lesson.LessonPage.shuffle_button

        def watched_slider(label, low, high, step=1, *, key, **options):
            values = np.arange(low, high + step / 2, step).round(2).astype(type(low))
            self.offered[key.removeprefix("link_")] = values.tolist()
            return slider(label, low, high, step=step, key=key, **options)

        def watched_shuffle(page, choice, *others):
            self.offered[page.name(choice)] = [1, 2, 4]
            return shuffle_button(page, choice, *others)

        monkeypatch.setattr(lesson.LessonPage, "shuffle_button", watched_shuffle)
        monkeypatch.setattr(st, "slider", watched_slider)
        monkeypatch.setattr(st.delta_generator.DeltaGenerator, "html", lambda _, html: self.draw(None, html))
        monkeypatch.setattr(st, "html", lambda html: self.draw(None, html))
        monkeypatch.setattr(lesson, "board", self.draw)
        monkeypatch.setattr(editor, "draw", lambda *_: None)
        monkeypatch.setattr(shell, "guard", lambda: None)
        monkeypatch.setattr(logging.root.manager, "disable", logging.WARNING)  # Streamlit misses its server

    def draw(self, _, html, *act, **options):
        if html.startswith("<style>"):
            return
        self.html += str(html)
        for _, name, value in map(json.loads, re.findall(r"""data-do='(\["set".*?)'""", html)):
            self.offered.setdefault(name, []).append(value)

    def show(self, table, choices):
        """Returns the controls on show, after checking what is drawn."""
        self.html, self.offered = "", {}
        st.session_state.clear()
        tables = {f"{self.prefix}table": table, f"{self.prefix}table{self.step}": table}
        link.put(**{f"{self.prefix}step": self.step}, **tables, **choices)
        exec(self.script, {})
        where = f"{choices} on\n{table}"
        assert "rl-said" in self.html or "rl-bars" in self.html, where
        assert MARKUP not in self.html, where
        assert "lesson.toml" not in self.html, where  # a text that is missing, or lacks a figure
        fractions = (
            r'<span class="rl-over"><span>(.*?)</span><span class="rl-spoken"> over </span><span>(.*?)</span>'
        )
        text = re.sub(fractions, r"(\1) ÷ (\2)", re.sub("</?strong>", "", self.html))
        text = " ".join(unescape(re.sub(r"<[^>]+>", " ", re.sub(r"</(p|div|t[dh])>", " | ", text))).split())
        assert not re.search(r"\b(nan|inf|None)\b(?! (of|has))|\de[-+]\d| [.,]( |$)", text), (text, where)
        assert not wrong_sums(text), where
        assert not re.search(r"(left|right):(-|\d{3,}(?<!100))", self.html), where  # a bar off its track
        return self.offered


@pytest.fixture
def screen(monkeypatch, name, step):
    yield Screen(monkeypatch, name, step)
    st.session_state.clear()


@pytest.mark.parametrize(("name", "step"), STEPS)
def test_the_example_at_every_setting(screen):
    controls = screen.show(None, {})
    assert "warning" not in screen.html
    for choice, values in controls.items():
        for value in values:
            screen.show(None, {choice: value})
            assert link.texts(choice), f"{choice}={value} was not taken"


@pytest.mark.parametrize(("name", "step"), STEPS)
def test_any_table_gives_a_picture_or_a_hint(screen):
    for table in ODD_TABLES:
        screen.show(table, {})
    for seed in SEEDS:
        table, rng, choices = generated_table(seed), Random(seed), {}
        for _ in range(3):  # each time, all the controls on show are moved
            choices |= {choice: rng.choice(values) for choice, values in screen.show(table, choices).items()}


def test_the_check_of_sums_finds_a_wrong_one():
    assert wrong_sums("Score = Σ weights = 0.2 + 0.07 ≈ 0.28. Lift = 3/4 ÷ 5/10 = 1.5.") == [
        " 0.2 + 0.07 ≈ 0.28"
    ]
    assert wrong_sums("Minimum = max(0.7 × 9, 2), rounded up = 6.")
