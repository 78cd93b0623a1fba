"""The lessons and their steps, read from course.toml and from each lesson's own lesson.toml."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulerec.learn import prose
from rulerec.learn.grid import Grid


class Step(NamedTuple):
    """course.toml says what each field is for."""

    name: str
    label: str
    idea: str
    hint: str
    note: str
    code: list[str]
    example: Grid | None


class Lesson(NamedTuple):
    number: int  # its place in the course
    address: int  # the number in its links, which stays when the lessons are reordered
    name: str  # its folder in lessons/
    title: str
    reminder: str
    example: Grid
    dislikes: bool
    picked: Mapping[str, Any]
    steps: tuple[Step, ...]
    text: prose.Texts

    @property
    def page(self) -> str:
        """Its file in pages/."""
        return f"learn_{self.address}_{self.name}"


def _read_lesson(number: int, page: str) -> Lesson:
    _, address, name = page.split("_", 2)
    file = f"lessons/{name}/lesson.toml"
    with prose.opened(file) as fields:
        return Lesson(
            number=number,
            address=int(address),
            name=name,
            title=fields["title"],
            reminder=prose.unwrapped(fields["reminder"]),
            example=_read_example(fields),
            dislikes=fields.get("dislikes", False),
            picked=fields.get("picked", {}),
            steps=tuple(_read_step(*step) for step in fields["steps"].items()),
            text=prose.Texts(file, fields.get("texts", {})),
        )


def _read_step(name: str, fields: Mapping[str, Any]) -> Step:
    idea, hint, note = (prose.unwrapped(fields.get(text, "")) for text in ("idea", "hint", "note"))
    example = _read_example(fields) if fields.keys() & {"table", "baskets"} else None
    return Step(name, fields["label"], idea, hint, note, fields.get("code", []), example)


def _read_example(fields: Mapping[str, Any]) -> Grid:
    return Grid.from_baskets(fields["baskets"]) if "baskets" in fields else Grid.from_text(fields["table"])


with prose.opened("course.toml") as _PAGES_BY_TOPIC:
    _PAGES = [page for pages in _PAGES_BY_TOPIC.values() for page in pages]

LESSONS = {number: _read_lesson(number, page) for number, page in enumerate(_PAGES, 1)}
BY_NAME = {lesson.name: lesson for lesson in LESSONS.values()}
# The numbers of each topic's lessons.
TOPICS = {topic: [_PAGES.index(page) + 1 for page in pages] for topic, pages in _PAGES_BY_TOPIC.items()}
