"""Finding texts by what someone types, without minding case, accents, punctuation, spaces or a small typo."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from propcache import cached_property

from rulerec.core.arrays import Flags, Ints

# How well a text matches, from not at all to best.
HAS_THE_LETTERS, HAS_THE_WORDS, IS_THE_NAME = 1, 2, 3

_MOST_WORDS = 10  # of a query; more would only cost time
_LONGEST_QUERY = 200
_SHORTEST_TYPO = 4  # shorter words are too much alike to guess at
_ALIKE = 0.8  # difflib's measure, for a typo and the word that was meant


class TextIndex:
    """Texts, prepared for searching."""

    def __init__(self, texts: Iterable[object]) -> None:
        self._texts = pa.array(map(str, texts), pa.large_string())
        self._folded = _folded(self._texts)

    def holding(self, query: str) -> Flags:
        """Which texts hold every word of the query, exactly or as part of a word."""
        return self._with_all(_words_of(query))

    def grades(self, query: str) -> Ints:
        """How well each text matches. Where none does, the query's typos are mended first."""
        words = _words_of(query)
        grades = self._grades(words)
        if words and not grades.any():
            grades = self._grades([self._nearest_word(word) for word in words])
        return grades

    def _grades(self, words: list[str]) -> Ints:
        grades = np.zeros(len(self._folded), np.int64)
        if not words:
            return grades
        grades[self._with_all(words)] = HAS_THE_LETTERS
        # With a space allowed between any two letters, "spiderman" finds "spider man", and the other way round.
        grades[self._matching(r"(^| )" + " ?".join("".join(words)))] = HAS_THE_WORDS
        grades[np.logical_and.reduce([self._matching(f"(^| ){word}") for word in words])] = HAS_THE_WORDS
        name = _names(pa.array([" ".join(words)]))[0].as_py()
        if name:
            grades[np.asarray(pc.equal(self._names, name))] = IS_THE_NAME
        return grades

    def _with_all(self, words: list[str]) -> Flags:
        found = np.full(len(self._folded), bool(words))
        for word in words:
            found &= np.asarray(pc.match_substring(self._folded, word))
        return found

    def _matching(self, pattern: str) -> Flags:
        return np.asarray(pc.match_substring_regex(self._folded, pattern))

    def _nearest_word(self, word: str) -> str:
        if len(word) < _SHORTEST_TYPO or not word.isalpha() or self._with_all([word]).any():
            return word
        rivals = self._vocabulary.filter(pc.starts_with(self._vocabulary, word[0])).to_pylist()
        return next(iter(get_close_matches(word, rivals, n=1, cutoff=_ALIKE)), word)

    @cached_property
    def _names(self) -> pa.Array:
        """Each text without what it has in brackets, such as a year."""
        return _names(_folded(pc.replace_substring_regex(self._texts, r" \([^()]*\)", "")))

    @cached_property
    def _vocabulary(self) -> pa.Array:
        return pc.unique(pc.list_flatten(pc.split_pattern(self._folded, " ")))


def _folded(texts: pa.Array) -> pa.Array:
    """Lower-case words with one space between them: "Schindler’s List" is "schindlers list"."""
    texts = pc.replace_substring_regex(texts, "['’‘`´]", "")  # noqa: RUF001
    texts = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD"))
    texts = pc.replace_substring_regex(texts, "[\u0300-\u036f]", "")  # the accents, which NFKD has split off
    texts = pc.replace_substring(texts, "&", " and ")
    return pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, r"[^\pL\pM\pN\p{So}]+", " "))


def _names(folded: pa.Array) -> pa.Array:
    """Without spaces or an article, so that "The Matrix" and "Matrix, The" are one name."""
    return pc.replace_substring_regex(folded, "^(the|an?) | (the|an?)$| ", "")


def _words_of(query: str) -> list[str]:
    return _folded(pa.array([query[:_LONGEST_QUERY]]))[0].as_py().split()[:_MOST_WORDS]
