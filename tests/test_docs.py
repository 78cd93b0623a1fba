"""The examples in the docs run, and their links lead somewhere."""

import re

import pytest

from rulerec.core.home import HOME
from scripts import make_reference


@pytest.mark.parametrize("page", ["README.md", "docs/api.md", "docs/steering.md"])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (HOME / page).read_text(encoding="utf-8"), re.S):
        exec(block, names)
    assert len(names["model"].recommend(42)) == 10


def test_relative_links_lead_to_files():
    pages = [HOME / "README.md", *(HOME / "docs").glob("*.md")]
    links = [
        page.parent / target
        for page in pages
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_reference_is_that_of_the_docstrings():
    """If this fails, run `make docs`."""
    written = {path.name: path.read_text(encoding="utf-8") for path in make_reference.FOLDER.glob("*.md")}
    assert written == make_reference.pages()
