"""Every public class and function has a docstring, and the examples in docstrings run."""

import doctest
import importlib
import inspect
import re

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core.home import HOME

PACKAGE = HOME / "rulerec"
MODULES_WITH_EXAMPLES = [
    ".".join(path.relative_to(HOME).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>>" in path.read_text(encoding="utf-8")
]


def public_callables():
    """The exported names, and the public methods that the exported classes have from rulerec."""
    found = {}
    for name in rr.__all__:
        exported = getattr(rr, name)
        found[name] = exported
        if not inspect.isclass(exported):
            continue
        for member_name, member in inspect.getmembers(exported, inspect.isroutine):
            if not member_name.startswith("_") and getattr(member, "__module__", "").startswith("rulerec"):
                found[member.__qualname__] = member
    return found


PUBLIC = public_callables()


def section(docstring, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^\w[\w ]*\n-+\n|\Z)", docstring, re.S | re.M)
    return found[1] if found else ""


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_a_docstring_and_a_list_of_parameters_is_whole(name):
    thing = PUBLIC[name]
    docstring = inspect.getdoc(thing)
    assert docstring
    lines = section(docstring, "Parameters").splitlines()
    headings = [line.split(" : ")[0] for line in lines if line[:1] != " "]
    if headings:
        described = set(re.findall(r"\w+", " ".join(headings)))
        assert set(inspect.signature(thing).parameters) - {"self"} <= described


@pytest.mark.parametrize("module", MODULES_WITH_EXAMPLES)
def test_the_examples_print_what_they_show(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testmod(
        importlib.import_module(module),
        extraglobs={"rr": rr, "pd": pd, "np": np},
        optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE,
    )
    assert results.attempted > 0
    assert results.failed == 0
