"""The frame of a lesson: its steps, its table and its choices, all of which live in the link."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from typing import Any, TypeVar

import streamlit as st

from rulerec.core.errors import DataError, RulerecError
from rulerec.learn.board import parts
from rulerec.learn.board.parts import STYLE, macros
from rulerec.learn.course import BY_NAME, LESSONS, Step
from rulerec.learn.glossary import help_text
from rulerec.learn.grid import Grid
from rulerec.ui.app import link, shell
from rulerec.ui.common import widgets
from rulerec.ui.learn import editor, practice
from rulerec.ui.learn.board import board

T = TypeVar("T")

_HIGHEST_NUMBER = 1_000_000  # that a link may give for a seed or a move


class LessonPage:
    """A page writes a function for each step in its lesson.toml, by that step's name, and passes them to `run`.

    A step has three containers: `picture` on the left, `side` on the right, and `wide` above both. What it
    draws goes into `side`, unless it enters another.
    """

    def __init__(self, name: str) -> None:
        shell.guard()
        self.lesson = BY_NAME[name]
        self.text = self.lesson.text
        self._prefix = f"l{self.lesson.address}_"  # of its choices in the link
        self._labels = [*(step.label for step in self.lesson.steps), "Exercises"]
        self.step = self._step_now()
        # A link without a step would be replaced by the next one, and the back button would skip the first.
        link.put(**{f"{self._prefix}step": self.step})
        self._at_exercises = self.step == len(self._labels)

        # Reading a choice keeps it in the link. So a reload at any step keeps the seed and every edited table.
        practice.linked_seed()
        tables = [self._table_of(step) for step in range(1, len(self._labels) + 1)]
        for table, _ in tables:
            link.texts(table)
        self._table, self.example = tables[self.step - 1]
        self.grid = self._grid_now()

        self._choices: set[str] = set()  # those that this step has asked for
        self._boards = 0
        self._n_moves = 0
        self._playing: int | None = None  # the move on show, while Play is on

    def _table_of(self, step: int) -> tuple[str, Grid]:
        """The name in the link of a step's table, and its example. Most steps share the lesson's."""
        own = self.lesson.steps[step - 1].example if step <= len(self.lesson.steps) else None
        return (f"{self._prefix}table{step}", own) if own else (f"{self._prefix}table", self.lesson.example)

    def name(self, choice: str, *, until_edit: bool = False) -> str:
        """A choice's name in the link. "Back to the example" forgets it, and with `until_edit` any edit does."""
        name = self._prefix + choice
        self._choices.add(name)
        link.tie(name, to=[self._prefix, self._table] if until_edit else self._prefix)
        return name

    def run(self, *steps: Callable[[], None]) -> None:
        st.html(f"<style>{STYLE}</style>")
        with st.container(key="lesson", gap="xsmall"):
            with st.container(key="lesson_head", gap="xsmall"):
                title_row = st.container(horizontal=True, vertical_alignment="center")
                with title_row:
                    widgets.heading(f"{self.lesson.number}. {self.lesson.title}")
                self._draw_steps_row()
            if self._at_exercises:
                practice.draw(self.lesson)
            else:
                self._draw_step(self.lesson.steps[self.step - 1], {draw.__name__: draw for draw in steps})
            with title_row:  # last, as they depend on what the step has asked for
                self._draw_tools()

    def _draw_step(self, step: Step, functions: Mapping[str, Callable[[], None]]) -> None:
        if step.name not in functions:
            raise DataError(
                f"lesson.toml has [steps.{step.name}], but its page draws {', '.join(functions)}."
            )
        idea = f"{step.idea} {step.hint}" if self.grid == self.example else step.idea
        stressed = re.sub(r"\*(.+?)\*", r"<strong>\1</strong>", escape(parts.unbroken(idea)))
        widgets.html(f'<p class="rl-idea">{stressed}</p>')
        self.wide = st.container(gap="xsmall")
        columns = st.columns([13, 10], gap="medium")
        self.picture, self.side = (column.container(gap="xsmall") for column in columns)
        with self.side:
            try:
                self.grid.check_filled()
                functions[step.name]()
            except RulerecError as error:  # the edited table does not allow this step
                self.say(str(error), "warning")
                self.draw(parts.matrix(self.grid))
                return
        if step.note:
            with self.picture:
                widgets.html(macros.board(macros.note(step.note)))

    def _draw_steps_row(self) -> None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.container(key="steps").segmented_control(
                "Step",
                range(1, len(self._labels) + 1),
                format_func=lambda step: self._labels[step - 1],
                required=True,
                label_visibility="collapsed",
                wrap=True,
                **link.bind(f"{self._prefix}step", self.step),
            )
            st.button("Back", key="back", disabled=self.step == 1, on_click=self._go, args=(self.step - 1,))
            if not self._at_exercises:
                st.button("Next", key="next", type="primary", on_click=self._go, args=(self.step + 1,))
            else:
                following = LESSONS.get(self.lesson.number + 1)
                if st.button("Next lesson" if following else "Glossary", key="onward", type="primary"):
                    shell.go_to(following.page if following else "learn_class")

    def _draw_tools(self) -> None:
        with st.container(width=170, key="keys"):
            hint = '<span class="rl-note">Keys ← → turn the page</span>'
            board("lesson_keys", hint, self.act, turns=True, playing=self._playing)
        if self._at_exercises:
            return
        if self.grid != self.example or any(map(link.text, self._choices)):
            st.button("Back to the example", icon=":material/undo:", on_click=self._reset, key="reset")
        editor.draw(self.grid, self._replace, self.act)

    # What a step draws with

    def draw(self, *pieces: str) -> None:
        """Into the picture."""
        with self.picture:
            self.show(*pieces)

    def show(self, *pieces: str) -> None:
        """Into the container that is open."""
        self._boards += 1
        if html := "".join(pieces):
            board(f"board_{self.lesson.name}_{self.step}_{self._boards}", html, self.act)

    def say(self, sentence: str, tone: str = "") -> None:
        """What the lesson has to say about the picture."""
        widgets.html(macros.said(parts.unbroken(sentence), tone))

    def code(self, line: int | None) -> None:
        """The step's pseudocode, with this line lit."""
        self.show(macros.code(self.lesson.steps[self.step - 1].code, line))

    def picked(self, choice: str, options: Sequence[str], default: str = "") -> str:
        """An edit can remove what was picked. The lesson's own pick then steps in, the default or the first."""
        wanted = link.text(self.name(choice)), self.lesson.picked.get(choice, ""), default
        return next(name for name in (*wanted, *options) if name in options)

    def pick(
        self, label: str, choice: str, options: Sequence[str], default: str = "", tone: str = "blue"
    ) -> str:
        picked = self.picked(choice, options, default)
        chips = [(option, option == picked, ["set", self.name(choice), option]) for option in options]
        self.show(macros.choices(label, chips, tone))
        return picked

    def pick_several(
        self, label: str, choice: str, options: Sequence[str], *, all_at_first: bool = False
    ) -> list[str]:
        """At least one stays picked. With `all_at_first`, an edit picks all again, as it may have added one."""
        name = self.name(choice, until_edit=all_at_first)
        default = options if all_at_first else self.lesson.picked.get(choice, [])
        linked = [option for option in options if option in link.texts(name)]
        picked = linked or [option for option in options if option in default] or list(options[:1])
        chips = []
        for option in options:
            toggled = sorted({*picked} ^ {option})
            chips.append((option, option in picked, ["set", name, toggled or picked]))
        self.show(macros.choices(label, chips, "blue"))
        return picked

    def number(self, choice: str, default: Any, low: Any, high: Any) -> Any:
        return link.number(self.name(choice), min(self.lesson.picked.get(choice, default), high), low, high)

    def slider(
        self, label: str, choice: str, default: Any, low: Any, high: Any, term: str = "", **options: Any
    ) -> Any:
        """`term` is the glossary's key for its help."""
        value = self.number(choice, default, low, high)
        st.slider(
            label,
            low,
            high,
            help=help_text(term) if term else None,
            **options,
            **link.bind(self.name(choice), value),
        )
        return value

    def share(self, label: str, choice: str, default: int, term: str) -> float:
        return self.slider(label, choice, default, 5, 100, term, step=5, format="%d%%") / 100

    def shuffle_button(self, choice: str, default: int, label: str = "Shuffle again") -> int:
        """A seed, which each click raises by one."""
        seed = self.number(choice, default, 0, _HIGHEST_NUMBER)
        following = {self.name(choice): (seed + 1) % _HIGHEST_NUMBER}
        st.button(label, icon=":material/shuffle:", on_click=link.put, kwargs=following)
        return seed

    def stepper(self, moves: Sequence[T]) -> T:
        """Buttons and a slider through the moves of an algorithm. The arrow keys follow them too."""
        self._n_moves = len(moves)
        name = self._move_name(self.step)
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
            if last:  # a slider needs two values
                bound = link.bind(name, at)
                st.slider("Move", 0, last, format=f"%d/{last}", label_visibility="collapsed", **bound)
            if st.toggle("Play", key="playing", disabled=at == last):
                self._playing = at
        return moves[at]

    # What clicks and keys do. Several can arrive at once, so each reads the link afresh.

    def act(self, action: str, *details: Any) -> None:
        """Follow what a picture or a key has sent."""
        match action, details:
            case "set", (name, value):
                link.put(**{name: value})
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
            link.turn(self._move_name(step), move)
        else:
            self._go(step + turn)

    def _edit(self, row: int, column: int, edited: Callable[[Grid, str, str], Grid]) -> None:
        grid = self._grid_now()
        if row < len(grid.users) and column < len(grid.items):  # a paste may just have replaced the table
            self._store(edited(grid, grid.users[row], grid.items[column]))

    def _step_now(self) -> int:
        return link.number(f"{self._prefix}step", 1, 1, len(self._labels))

    def _move_name(self, step: int) -> str:
        return f"{self._prefix}move{step}"

    def _move_now(self) -> int:
        linked = link.number(self._move_name(self.step), 0, 0, _HIGHEST_NUMBER)
        return min(linked, max(self._n_moves - 1, 0))

    def _grid_now(self) -> Grid:
        try:
            return Grid.from_text(text) if (text := link.text(self._table)) else self.example
        except DataError as error:
            link.reject(self._table, f"The link’s table was left out. {error}")
            return self.example

    def _go(self, step: int) -> None:
        link.turn(f"{self._prefix}step", min(max(step, 1), len(self._labels)))

    def _store(self, grid: Grid) -> None:
        link.put(**{self._table: None if grid == self.example else grid.to_text()})

    def _replace(self, grid: Grid) -> None:
        self._store(grid)
        link.put(**{self._move_name(step): None for step in range(1, len(self._labels))})

    def _reset(self) -> None:
        self._replace(self.example)
        link.forget_tied(self._prefix)
