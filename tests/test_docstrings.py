"""Every public class and function names its parameters and its result, and has an example that runs."""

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


def parameters_of(thing):
    if inspect.isclass(thing) and (
        issubclass(thing, Exception) or section(inspect.getdoc(thing), "Attributes")
    ):
        return []  # rulerec builds these, and people only read them
    return [name for name in inspect.signature(thing).parameters if name != "self"]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_its_parameters_its_result_and_an_example(name):
    thing = PUBLIC[name]
    docstring = inspect.getdoc(thing) or ""
    headings = [
        line.split(" : ")[0] for line in section(docstring, "Parameters").splitlines() if line[:1] != " "
    ]
    described = set(re.findall(r"\w+", " ".join(headings)))
    assert set(parameters_of(thing)) <= described
    if not inspect.isclass(thing) and inspect.signature(thing).return_annotation not in (None, "None"):
        assert section(docstring, "Returns") or section(docstring, "Yields")
    assert ">>>" in section(docstring, "Examples")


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
