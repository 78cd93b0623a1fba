import pytest

import rulerec as rr
from rulerec.core.home import HOME
from rulerec.learn import prose
from rulerec.learn.course import BY_NAME, LESSONS, TOPICS
from rulerec.learn.glossary import GLOSSARY, find_terms


def test_lessons_are_numbered_as_they_are_taught_and_keep_their_addresses():
    assert [number for numbers in TOPICS.values() for number in numbers] == list(range(1, len(LESSONS) + 1))
    assert {lesson.page for lesson in LESSONS.values()} == {
        path.stem for path in (HOME / "pages").glob("learn_[0-9]*.py")
    }
    assert len({lesson.address for lesson in LESSONS.values()}) == len(LESSONS)
    assert (BY_NAME["faster"].number, BY_NAME["faster"].page) == (5, "learn_8_faster")


def test_a_slip_in_a_teachers_edit_is_named_with_its_file_and_line(tmp_path, monkeypatch):
    (tmp_path / "lesson.toml").write_text('title = "Fine"\nidea = "Not closed\n')
    monkeypatch.setattr(prose, "FOLDER", tmp_path)
    with pytest.raises(rr.DataError, match=r"lesson\.toml .* line 2"):
        prose.read("lesson.toml")


def test_the_glossary_is_searched_by_name_first():
    assert find_terms("LIFT")[0].name == "Lift" and len(find_terms()) == len(GLOSSARY)
    assert not any("\n" in term.text for term in GLOSSARY.values())
