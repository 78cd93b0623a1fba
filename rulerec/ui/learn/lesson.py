"""The frame of a lesson: its steps, its table and its choices, all of which live in the link."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any, TypeVar

import streamlit as st

from rulerec.core.errors import DataError, RulerecError
from rulerec.learn.course import LESSONS
from rulerec.learn.grid import Grid
from rulerec.models.base import Recommender
from rulerec.ui import link, shell, widgets
from rulerec.ui.learn import editor, practice
from rulerec.ui.learn.board import board
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import STYLE, macros

T = TypeVar("T")

_MOST_MOVES = 10_000
_HIGHEST_SEED = 1_000_000
_INSTANT_SECONDS = 0.015


class LessonPage:
    """A page writes a function for each step, which draws into `picture`, `side` or `wide`, for `run`."""

    def __init__(self, number: int) -> None:
        shell.guard()
        self.lesson = LESSONS[number]
        self._labels = [*(step.label for step in self.lesson.steps), "Exercises"]
        self.step = self._step_now()
        # A link without a step would be replaced by the next one, and the back button would skip the first.
        link.put(**{self.name("step"): self.step})
        self._keep_in_link()
        own = self.step < len(self._labels) and self.lesson.steps[self.step - 1].example
        self.example = own or self.lesson.example
        self._table = self.name(f"table{self.step}" if own else "table")
        self.grid = self._grid_now()
        self._boards = 0
        self._n_moves = 0
        self._playing: int | None = None
        self._counters: dict[str, tuple[int, int]] = {}

    def name(self, choice: str) -> str:
        """A choice's name in the link. Each lesson has its own."""
        return f"l{self.lesson.number}_{choice}"

    def _keep_in_link(self) -> None:
        """Reading a choice keeps it in the link. So a reload at any step keeps the seed and every edited table."""
        practice.linked_seed()
        link.texts(self.name("table"))
        for number, step in enumerate(self.lesson.steps, 1):
            if step.example:
                link.texts(self.name(f"table{number}"))

    def run(self, *steps: Callable[[], None]) -> None:
        st.html(f"<style>{STYLE}</style>")
        with st.container(key="lesson", gap="xsmall"):
            with st.container(key="lesson_head", gap="xsmall"):
                keys = self._draw_header()
            if self.step > len(steps):
                practice.draw(self.lesson)
            else:
                idea = re.sub(
                    r"\*(.+?)\*", r"<strong>\1</strong>", escape(self.lesson.steps[self.step - 1].idea)
                )
                widgets.html(f'<p class="rl-idea">{idea}</p>')
                self.wide = st.container(gap="xsmall")
                columns = st.columns([13, 10], gap="medium")
                self.picture, self.side = (column.container(gap="xsmall") for column in columns)
                try:
                    with self.side:
                        steps[self.step - 1]()
                except RulerecError as error:
                    with self.side:
                        self.say(str(error), "warning")
                    self.draw(parts.matrix(self.grid))
            with keys:
                hint = '<span class="rl-note">Keys ← → turn the page</span>'
                board("lesson_keys", hint, self.act, turns=True, playing=self._playing)

    def _draw_header(self) -> Any:
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.heading(f"{self.lesson.number}. {self.lesson.title}")
            keys = st.container(width=170, key="keys")
            if self.step < len(self._labels):
                if self.grid != self.example or any(map(link.text, self._counters)):
                    st.button(
                        "Back to the example", icon=":material/undo:", on_click=self._reset, key="reset"
                    )
                editor.draw(self.grid, self._replace, self.act)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.container(key="steps").segmented_control(
                "Step",
                range(1, len(self._labels) + 1),
                format_func=lambda step: self._labels[step - 1],
                required=True,
                label_visibility="collapsed",
                wrap=True,
                **link.bind(self.name("step"), self.step),
            )
            st.button("Back", key="back", disabled=self.step == 1, on_click=self._go, args=(self.step - 1,))
            if self.step < len(self._labels):
                st.button("Next", key="next", type="primary", on_click=self._go, args=(self.step + 1,))
            else:
                following = LESSONS.get(self.lesson.number + 1)
                if st.button("Next lesson" if following else "Glossary", key="onward", type="primary"):
                    shell.go_to(following.page if following else "learn_class")
        return keys

    # What a step draws with

    def draw(self, *pieces: str) -> None:
        """Into the picture."""
        with self.picture:
            self.show(*pieces)

    def show(self, *pieces: str) -> None:
        """Into the column at the side."""
        self._boards += 1
        if html := "".join(pieces):
            board(f"board_{self.lesson.number}_{self.step}_{self._boards}", html, self.act)

    def say(self, sentence: str, tone: str = "") -> None:
        widgets.html(parts.said(sentence, tone))

    def measure(
        self,
        models: Mapping[str, Recommender],
        measure: Callable[[Recommender], T],
        picture: Callable[[Mapping[str, T | None]], str],
        describe: Callable[[Mapping[str, T]], str],
    ) -> None:
        """Draws the picture and says its sentence. Slow work fills it in model by model, so list the quick first.

        After any click, Streamlit raises at the next drawing, which ends the work.
        """
        drawing, saying, started = self.picture.empty(), st.empty(), time.perf_counter()
        results: dict[str, T] = {}

        def show(sentence: str) -> None:
            drawing.html(macros.board(picture(dict.fromkeys(models) | results)))
            saying.html(parts.said(sentence))

        for name, model in models.items():
            if time.perf_counter() - started > _INSTANT_SECONDS:
                show(f"Measuring {name}, method {len(results) + 1} of {len(models)}…")
            results[name] = measure(model)
        show(describe(results))

    def picked(self, choice: str, options: Sequence[str], default: str = "") -> str:
        """An edit can remove what was picked; the default then steps in, or else the first option."""
        return next(name for name in (link.text(self.name(choice)), default, *options) if name in options)

    def pick(
        self, label: str, choice: str, options: Sequence[str], default: str = "", tone: str = "blue"
    ) -> str:
        picked = self.picked(choice, options, default)
        chips = [(option, option == picked, ["set", self.name(choice), option]) for option in options]
        self.show(macros.choices(label, chips, tone))
        return picked

    def pick_several(
        self, label: str, choice: str, options: Sequence[str], default: Sequence[str]
    ) -> tuple[str, ...]:
        """At least one stays picked."""
        wanted = (link.texts(self.name(choice)), default, options[:1])
        picked = next(kept for names in wanted if (kept := [option for option in options if option in names]))
        chips = [
            (option, option in picked, ["set", self.name(choice), sorted({*picked} ^ {option}) or picked])
            for option in options
        ]
        self.show(macros.choices(label, chips, "blue"))
        return tuple(picked)

    def slider(self, label: str, choice: str, default: Any, low: Any, high: Any, **options: Any) -> Any:
        value = link.number(self.name(choice), default, low, high)
        st.slider(label, low, high, **options, **link.bind(self.name(choice), value))
        return value

    def share(self, label: str, choice: str, default: int, help: str) -> float:
        return self.slider(label, choice, default, 5, 100, step=5, format="%d%%", help=help) / 100

    def shuffle_button(self, choice: str, default: int, label: str = "Shuffle again") -> int:
        """A seed, which each click raises by one."""
        seed = link.number(self.name(choice), default, 0, _HIGHEST_SEED)
        following = {self.name(choice): (seed + 1) % _HIGHEST_SEED}
        st.button(label, icon=":material/shuffle:", on_click=link.put, kwargs=following)
        return seed

    def counter(self, choice: str, default: int, high: int) -> int:
        """A number from 1 to `high`, for `macros.counter` to move."""
        name = self.name(choice)
        self._counters[name] = default, high
        return min(link.number(name, default, 1, _MOST_MOVES), high)

    def stepper(self, moves: Sequence[T]) -> T:
        """Buttons and a slider through the moves of an algorithm. The arrow keys follow them too."""
        self._n_moves, name = len(moves), self.name(f"move{self.step}")
        at, last = self._move_now(), len(moves) - 1
        if at == last:
            st.session_state["playing"] = False
        with st.container(horizontal=True, vertical_alignment="center", key="stepper"):
            st.button("Previous", key="undo", disabled=at == 0, on_click=self.act, args=("turn", -1))
            st.button(
                "Next move",
                key="move",
                disabled=at == last,
                on_click=self.act,
                args=("turn", 1),
                type="primary",
            )
            st.slider(
                "Move", 0, last, format=f"%d/{last}", label_visibility="collapsed", **link.bind(name, at)
            )
            if st.toggle("Play", key="playing", disabled=at == last):
                self._playing = at
        return moves[at]

    # What clicks and keys do. Several can arrive at once, so each reads the link afresh.

    def act(self, action: str, *details: Any) -> None:
        match action, details:
            case "set", (name, value):
                link.put(**{name: value})
            case "add", (name, change) if name in self._counters:
                default, high = self._counters[name]
                now = min(link.number(name, default, 1, _MOST_MOVES), high)
                link.put(**{name: min(max(now + change, 1), high)})
            case "turn", (turn,):
                step = self._step_now()
                if step == self.step and 0 <= self._move_now() + turn < self._n_moves:
                    link.turn(self.name(f"move{step}"), self._move_now() + turn)
                else:
                    self._go(step + turn)
            case "cycle" | "rate", (row, column, *value):
                grid = self._grid_now()
                if row < len(grid.users) and column < len(grid.items):
                    cell = grid.users[row], grid.items[column]
                    self._store(
                        grid.rate(*cell, *value)
                        if value
                        else grid.cycle(*cell, dislikes=self.lesson.dislikes)
                    )

    def _step_now(self) -> int:
        return link.number(self.name("step"), 1, 1, len(self._labels))

    def _move_now(self) -> int:
        return min(link.number(self.name(f"move{self.step}"), 0, 0, _MOST_MOVES), max(self._n_moves - 1, 0))

    def _grid_now(self) -> Grid:
        try:
            return Grid.from_text(text) if (text := link.text(self._table)) else self.example
        except DataError as error:
            link.reject(self._table, f"The link’s table was left out. {error}")
            return self.example

    def _go(self, step: int) -> None:
        link.turn(self.name("step"), min(max(step, 1), len(self._labels)))

    def _store(self, grid: Grid) -> None:
        link.put(**{self._table: None if grid == self.example else grid.to_text()})

    def _replace(self, grid: Grid) -> None:
        self._store(grid)
        link.put(**{self.name(f"move{step}"): None for step in range(len(self._labels))})

    def _reset(self) -> None:
        self._replace(self.example)
        link.put(**dict.fromkeys(self._counters))
