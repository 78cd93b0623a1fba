"""The frame of a lesson: its steps, its table and its choices, all of which live in the link."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import Any, TypeVar

import streamlit as st

from rulerec.core.errors import DataError, RulerecError
from rulerec.learn.course import LESSONS
from rulerec.learn.grid import Grid
from rulerec.ui.app import link, shell
from rulerec.ui.common import widgets
from rulerec.ui.learn import editor, practice
from rulerec.ui.learn.board import board
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import STYLE, macros

T = TypeVar("T")

_HIGHEST_NUMBER = 1_000_000  # that a link may give for a seed, a move or a counter


class LessonPage:
    """A page writes a function for each step, and passes them to `run`.

    A step has three containers: `picture` on the left, `side` on the right, and `wide` above both. What it
    draws goes into `side`, unless it enters another.
    """

    def __init__(self, number: int) -> None:
        shell.guard()
        self.lesson = LESSONS[number]
        self._labels = [*(step.label for step in self.lesson.steps), "Exercises"]
        self.step = self._step_now()
        # A link without a step would be replaced by the next one, and the back button would skip the first.
        link.put(**{self.name("step"): self.step})
        self._keep_in_link()
        self._at_exercises = self.step == len(self._labels)
        own_table = None if self._at_exercises else self.lesson.steps[self.step - 1].example
        self.example = own_table or self.lesson.example
        self._table = self.name(f"table{self.step}" if own_table else "table")
        self.grid = self._grid_now()
        self._boards = 0
        self._n_moves = 0
        self._playing: int | None = None  # the move on show, while Play is on
        self._counters: dict[str, tuple[int, int]] = {}  # by name, the default and the highest value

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
            if self._at_exercises:
                practice.draw(self.lesson)
            else:
                self._draw_step(steps[self.step - 1])
            with keys:
                hint = '<span class="rl-note">Keys ← → turn the page</span>'
                board("lesson_keys", hint, self.act, turns=True, playing=self._playing)

    def _draw_step(self, draw_step: Callable[[], None]) -> None:
        idea = escape(self.lesson.steps[self.step - 1].idea)
        stressed = re.sub(r"\*(.+?)\*", r"<strong>\1</strong>", idea)
        widgets.html(f'<p class="rl-idea">{stressed}</p>')
        self.wide = st.container(gap="xsmall")
        columns = st.columns([13, 10], gap="medium")
        self.picture, self.side = (column.container(gap="xsmall") for column in columns)
        with self.side:
            try:
                draw_step()
            except RulerecError as error:  # the edited table does not allow this step
                self.say(str(error), "warning")
                self.draw(parts.matrix(self.grid))

    def _draw_header(self) -> Any:
        """Returns the place for the listener to the keys, which is drawn once the step has set Play."""
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.heading(f"{self.lesson.number}. {self.lesson.title}")
            keys = st.container(width=170, key="keys")
            if not self._at_exercises:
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
            if not self._at_exercises:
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
        """Into the container that is open."""
        self._boards += 1
        if html := "".join(pieces):
            board(f"board_{self.lesson.number}_{self.step}_{self._boards}", html, self.act)

    def say(self, sentence: str, tone: str = "") -> None:
        widgets.html(parts.said(sentence, tone))

    def picked(self, choice: str, options: Sequence[str], default: str = "") -> str:
        """An edit can remove what was picked; the default then steps in, or else the first option."""
        wanted = link.text(self.name(choice))
        return next(name for name in (wanted, default, *options) if name in options)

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
        name = self.name(choice)
        linked = [option for option in options if option in link.texts(name)]
        picked = linked or [option for option in options if option in default] or list(options[:1])
        chips = []
        for option in options:
            toggled = sorted({*picked} ^ {option})
            chips.append((option, option in picked, ["set", name, toggled or picked]))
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
        seed = link.number(self.name(choice), default, 0, _HIGHEST_NUMBER)
        following = {self.name(choice): (seed + 1) % _HIGHEST_NUMBER}
        st.button(label, icon=":material/shuffle:", on_click=link.put, kwargs=following)
        return seed

    def counter(self, choice: str, default: int, high: int) -> int:
        """A number from 1 to `high`, for `macros.counter` to move."""
        name = self.name(choice)
        self._counters[name] = default, high
        return self._counter_now(name)

    def stepper(self, moves: Sequence[T]) -> T:
        """Buttons and a slider through the moves of an algorithm. The arrow keys follow them too."""
        self._n_moves = len(moves)
        name = self.name(f"move{self.step}")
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
        """Follow what a picture or a key has sent."""
        match action, details:
            case "set", (name, value):
                link.put(**{name: value})
            case "add", (name, change) if name in self._counters:
                _, high = self._counters[name]
                link.put(**{name: min(max(self._counter_now(name) + change, 1), high)})
            case "turn", (turn,):
                self._turn(turn)
            case "cycle", (row, column):
                self._edit(row, column, partial(Grid.cycle, dislikes=self.lesson.dislikes))
            case "rate", (row, column, value):
                self._edit(row, column, partial(Grid.rate, value=value))

    def _turn(self, turn: int) -> None:
        """Go a move forward or back. Past the last or the first move, go a step."""
        step, move = self._step_now(), self._move_now() + turn
        if step == self.step and 0 <= move < self._n_moves:
            link.turn(self.name(f"move{step}"), move)
        else:
            self._go(step + turn)

    def _edit(self, row: int, column: int, edited: Callable[[Grid, str, str], Grid]) -> None:
        grid = self._grid_now()
        if row < len(grid.users) and column < len(grid.items):  # a paste may just have replaced the table
            self._store(edited(grid, grid.users[row], grid.items[column]))

    def _counter_now(self, name: str) -> int:
        default, high = self._counters[name]
        return min(link.number(name, default, 1, _HIGHEST_NUMBER), high)

    def _step_now(self) -> int:
        return link.number(self.name("step"), 1, 1, len(self._labels))

    def _move_now(self) -> int:
        linked = link.number(self.name(f"move{self.step}"), 0, 0, _HIGHEST_NUMBER)
        return min(linked, max(self._n_moves - 1, 0))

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
        link.put(**{self.name(f"move{step}"): None for step in range(1, len(self._labels))})

    def _reset(self) -> None:
        self._replace(self.example)
        link.put(**dict.fromkeys(self._counters))
