"""The exercises of one seed as a page to print, and its answer key."""

from collections.abc import Iterable

import jinja2

from rulerec.learn.course import LESSONS
from rulerec.learn.exercises import exercise

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("rulerec.learn", "templates"), autoescape=True)


def worksheet(seed: int, lessons: Iterable[int] = tuple(LESSONS), *, key: bool = False) -> str:
    """A self-contained HTML page. The app's exercises with the same seed are the same."""
    sections = [(exercise(number, seed), LESSONS[number]) for number in sorted(set(lessons))]
    return _TEMPLATES.get_template("worksheet.html").render(seed=seed, sections=sections, key=key)
