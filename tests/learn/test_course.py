import pytest

import rulerec as rr
from rulerec.core.home import HOME
from rulerec.learn import course, prose
from rulerec.learn.course import BY_NAME, LESSONS, TOPICS
from rulerec.learn.glossary import GLOSSARY, find_terms


def test_lessons_are_numbered_as_they_are_taught_and_keep_their_addresses():
    assert [number for numbers in TOPICS.values() for number in numbers] == list(range(1, len(LESSONS) + 1))
    assert {lesson.page for lesson in LESSONS.values()} == {
        path.stem for path in (HOME / "pages").glob("learn_[0-9]*.py")
    }
    assert len({lesson.address for lesson in LESSONS.values()}) == len(LESSONS)
    assert (BY_NAME["faster"].number, BY_NAME["faster"].page) == (5, "learn_8_faster")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('label = "Likes"', 'label = "Likes', r"line \d+"),
        ('label = "Likes"', "", "lacks its 'label'"),
        ("User1,5", "User1,five", "not a rating"),
    ],
)
def test_a_slip_in_a_teachers_edit_names_its_file(tmp_path, monkeypatch, old, new, cause):
    name = "lessons/baskets/lesson.toml"
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_bytes((prose.FOLDER / name).read_bytes().replace(old.encode(), new.encode()))
    monkeypatch.setattr(prose, "FOLDER", tmp_path)
    with pytest.raises(rr.DataError, match=rf"lesson\.toml .*{cause}"):
        course._read_lesson(1, "learn_1_baskets")


@pytest.mark.parametrize(
    ("text", "figure", "written"),
    [
        ("{x}", 2 / 3, "0.67"),
        ("{x}", 1200, "1,200"),
        ("{x:g}", 0.001, "0.001"),
        ("{x:%}", 0.25, "25%"),
        ("{x:basket}", 1, "1 basket"),
        ("{x:weak pair}", 0, "0 weak pairs"),
        ("{x:person}", 2, "2 people"),
        ("{x}", frozenset(["Tea", "Jam"]), "Jam + Tea"),
        ("{x:none}", [frozenset("ab"), "c", 0.125], "a + b, c and 0.13"),
        ("{x:none}", [], "none"),
        ("One\n  {x}", "{y}", "One {y}"),
    ],
)
def test_a_text_writes_its_figures_as_on_paper(text, figure, written):
    assert prose.Texts("lesson.toml", {"key": text})("key", x=figure) == written


@pytest.mark.parametrize(
    "entries", [{}, {"key": "{y}"}, {"key": "{x"}, {"key": "{x.size}"}, {"key": "{x:%}"}]
)
def test_a_slip_in_a_text_names_it_and_its_file(entries):
    with pytest.raises(rr.DataError, match=r"“key” of lesson\.toml"):
        prose.Texts("lesson.toml", entries)("key", x="Tea")


def test_the_glossary_is_searched_by_name_first():
    assert find_terms("LIFT")[0].name == "Lift" and len(find_terms()) == len(GLOSSARY)
    assert not any("\n" in term.text for term in GLOSSARY.values())
