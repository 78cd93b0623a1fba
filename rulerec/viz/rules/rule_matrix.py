"""Left sides against right sides, in an order that brings groups together."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.data.ratings import Ratings
from rulerec.mining.lattice import distinct_rows
from rulerec.mining.rules import RuleTable
from rulerec.viz.rules.rows import RuleName, macros
from rulerec.viz.rules.rule_colors import Scale, short_text
from rulerec.viz.theme import shorten

_MOST_WITH_FIGURES = 15  # columns


class _Cell(NamedTuple):
    row: int
    column: int
    color: str
    figure: str
    tip: str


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
    names, counts = RuleName.of_each(rules, ratings), rules.rule_counts()
    cells, row_labels, column_labels = [], {}, {}
    for rule, name in enumerate(names):
        figure = short_text(scale.measure, values[rule])
        tip = scale.tip(name, counts[rule], values[rule])
        cells.append(_Cell(rows[rule], columns[rule], colors[rule], figure, tip))
        if rows[rule] not in row_labels:
            room = max(44 // len(name.left), 14)
            row_labels[rows[rule]] = (
                [(item, shorten(label, room)) for item, label in name.left],
                name.left_text,
            )
        if columns[rule] not in column_labels:
            item, label = name.right
            column_labels[columns[rule]] = item, shorten(label, 26), label

    with_figures = len(rights) <= _MOST_WITH_FIGURES
    alt = f"{scale.measure.title} of {len(rules):,} rules, left sides against right sides. The table lists them."
    row_list = [row_labels[row] for row in range(len(lefts))]
    column_list = [column_labels[column] for column in range(len(rights))]
    return str(scale.legend) + str(macros.matrix(row_list, column_list, cells, with_figures, alt))
