"""Pages to print, each with its answer key: the exercises of one seed, and the assignment."""

from collections.abc import Iterable

import jinja2

from rulerec.core.checks import check_choice
from rulerec.data.ratings import Ratings
from rulerec.learn import prose
from rulerec.learn.assignment import assignment
from rulerec.learn.course import LESSONS
from rulerec.learn.exercises import exercise

_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(prose.FOLDER), autoescape=True)
_SHEET = _TEMPLATES.get_template("worksheet.html")


def worksheet(seed: int, lessons: Iterable[int] = tuple(LESSONS), *, key: bool = False) -> str:
    """A self-contained HTML page, for the lessons of these numbers. The app's exercises with the seed are the same."""
    sections = []
    for number in sorted(set(lessons)):
        check_choice("lesson", str(number), list(map(str, LESSONS)))
        lesson = LESSONS[number]
        sections.append((f"{number}. {lesson.title}", exercise(lesson.name, seed), lesson.reminder))
    return _SHEET.render(name="worksheet", seed=seed, sections=sections, key=key)


def assignment_sheet(shop: Ratings, seed: int, *, key: bool = False) -> str:
    """The same for the assignment. `shop` is the supermarket sample."""
    parts = assignment(shop, seed).items()
    sections = [(f"{number}. {title}", part, "") for number, (title, part) in enumerate(parts, 1)]
    return _SHEET.render(name="assignment", seed=seed, sections=sections, key=key)
