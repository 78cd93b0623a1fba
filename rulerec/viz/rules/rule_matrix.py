"""Left sides against right sides, in an order that brings groups together."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.data.ratings import Ratings
from rulerec.mining.lattice import distinct_rows
from rulerec.mining.rules import RuleTable
from rulerec.viz.rules.rows import RuleName, macros
from rulerec.viz.rules.rule_colors import Scale, short_text
from rulerec.viz.theme import shorten

_MOST_WITH_FIGURES = 15  # columns


def block(best: RuleTable, rules: RuleTable, size: int) -> RuleTable:
    """Those of `rules` that lie between the first `size` left sides and right sides of `best`."""
    lefts, left_of_rule = distinct_rows(best.antecedents)  # numbered as they first appear
    rights = pd.unique(best.consequents[left_of_rule < size])[:size]
    lefts = lefts[:size]
    is_possible = np.isin(rules.consequents, rights) & np.isin(rules.antecedents[:, 0], lefts[:, 0])
    rules = rules.take(is_possible)
    codes = distinct_rows(np.concatenate([lefts, rules.antecedents]))[1]
    return rules.take(np.isin(codes[len(lefts) :], codes[: len(lefts)]))


def _grouped(links: Floats, holds: Flags) -> tuple[Ints, Ints]:
    """The place of each row and each column of a table, such that those with like links stand side by side.

    `holds` says which columns' items each row's left side holds.
    """
    # An item counts as linked to itself, or the two items of a lone pair would seem to have nothing in common.
    links = np.maximum(links, holds)
    column_order = np.arange(links.shape[1])
    if links.shape[1] > 2:
        tree = hierarchy.linkage(links.T, "average", "cosine", optimal_ordering=True)
        column_order = hierarchy.leaves_list(tree)
    column_places = np.argsort(column_order)
    # A row goes beside its own items, or else to the middle of its links. That puts the groups on the diagonal.
    anchors = np.where(holds.any(axis=1, keepdims=True), holds, links)
    middles = anchors @ column_places / anchors.sum(axis=1)
    return np.argsort(np.argsort(middles, kind="stable")), column_places


def matrix(rules: RuleTable, ratings: Ratings, by: str) -> str:
    """A cell for each rule, colored by a measure, under a legend."""
    lefts, rows = distinct_rows(rules.antecedents)
    columns, rights = pd.factorize(rules.consequents)
    links = np.zeros((len(lefts), len(rights)))
    links[rows, columns] = 1
    row_places, column_places = _grouped(links, holds=(lefts[:, :, None] == rights).any(axis=1))
    rows, columns = row_places[rows], column_places[columns]

    values = rules.measure(by)
    scale = Scale.of(by, values)
    colors = np.array(scale.colors)[scale.steps(values)]
    names = RuleName.of_each(rules, ratings)
    figures = [short_text(scale.measure, value) for value in values]
    tips = map(scale.tip, names, rules.rule_counts(), values)
    cells = zip(rows, columns, colors, figures, tips, strict=True)
    # A row or a column is labeled after its first rule.
    row_labels = [_left_label(names[first]) for first in np.unique(rows, return_index=True)[1]]
    tops = [names[first].right for first in np.unique(columns, return_index=True)[1]]
    column_labels = [(item, shorten(label, 26), label) for item, label in tops]

    with_figures = len(rights) <= _MOST_WITH_FIGURES
    alt = f"{scale.measure.title} of {len(rules):,} rules, left sides against right sides. The table lists them."
    return str(scale.legend) + str(macros.matrix(row_labels, column_labels, cells, with_figures, alt))


def _left_label(name: RuleName) -> tuple[list[tuple[Id, str]], str]:
    """Each item with a label that fits, and the whole left side for a tip."""
    room = max(44 // len(name.left), 14)
    return [(item, shorten(label, room)) for item, label in name.left], name.left_text
