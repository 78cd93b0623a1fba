"""A lesson's last step: the student answers first, and then sees the worked answer."""

from html import escape
from string import ascii_lowercase

import streamlit as st

from rulerec.core.errors import DataError
from rulerec.learn.answers import Question
from rulerec.learn.board import parts
from rulerec.learn.course import Lesson
from rulerec.learn.exercises import HIGHEST_SEED, exercise
from rulerec.ui.app import link
from rulerec.ui.common import widgets


def linked_seed() -> int:
    """One seed serves all lessons and the worksheet, so a class works on the same exercises."""
    return link.number("sheet", 1, 0, HIGHEST_SEED)


def seed_input() -> int:
    seed = linked_seed()
    about = "The same seed gives the same exercises, here and on the worksheet. Change it for new ones."
    st.number_input("Exercise seed", 0, HIGHEST_SEED, help=about, width=180, **link.bind("sheet", seed))
    return seed


def draw(lesson: Lesson) -> None:
    task, work = st.container(key="practice").columns(2, gap="medium")
    with task:
        given = st.container(gap="xsmall")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            seed = seed_input()
            with st.popover("Remind me", icon=":material/lightbulb:"):
                widgets.text(lesson.reminder)
    grid, lines, questions = exercise(lesson.name, seed)
    with given:
        widgets.html(*(f'<p class="rl-given">{escape(parts.unbroken(line))}</p>' for line in lines))
        if grid:
            widgets.html(parts.macros.board(parts.matrix(grid, judged=not grid.has_stars, editable=False)))
    with work.container(key="questions"):
        right = [
            _ask(question, ascii_lowercase[place], f"answer_{lesson.name}_{seed}_{place}")
            for place, question in enumerate(questions)
        ]
        if all(right):
            widgets.notice(f"All {len(right)} are right. Change the seed for more, or go on.", "success")


def _ask(question: Question, letter: str, key: str) -> bool:
    prompt = f"{letter}. {question.prompt}"
    checked = st.session_state.setdefault("checked_answers", {})
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom", key=f"ask_{key}"):
        # An answer is kept as it is typed, so that it outlasts a look back at the lesson.
        if question.is_choice:
            text = st.radio(prompt, question.options, None, key=key, width="stretch", persist_state="session")
        else:
            text = st.text_input(
                prompt,
                key=key,
                placeholder=question.form,
                autocomplete="off",
                live="0ms",
                persist_state="session",
            )
        pressed = st.button("Check", key=f"check_{key}")
    if not text or not text.strip():
        if pressed:
            widgets.notice("Predict first. The worked answer follows, even after a guess.")
        return False
    if pressed:
        checked[key] = text
    if checked.get(key) != text:
        return False
    try:
        right = question.is_right(text)
    except DataError as error:
        widgets.notice(str(error))
        return False
    verdict = "Right." if right else f"Not quite. The answer is: {question.solution}."
    widgets.notice(f"{verdict} {question.worked}", "success" if right else "warning")
    return right
