"""The terms of glossary.toml. The app's help texts and the report read from here too."""

from typing import NamedTuple

from rulerec.learn import prose


class Term(NamedTuple):
    name: str
    symbol: str  # its notation or formula in plain text; empty where it has none
    text: str


with prose.opened("glossary.toml") as _entries:
    GLOSSARY = {
        key: Term(term["name"], term.get("symbol", ""), prose.unwrapped(term["text"]))
        for key, term in _entries.items()
    }


def help_text(key: str) -> str:
    """The term's definition, for the `help=` of a widget."""
    return GLOSSARY[key].text


def find_terms(words: str = "") -> list[Term]:
    """The terms that hold all these words, in alphabetical order. Those with them in the name come first."""

    def holds(text: str) -> bool:
        return all(word in text.casefold() for word in words.casefold().split())

    found = [term for term in GLOSSARY.values() if holds(" ".join(term))]
    return sorted(found, key=lambda term: (not holds(term.name), term.name.casefold()))
