"""What differs between two groups of baskets: in a sentence, and as pairs of bars."""

from typing import NamedTuple

import pandas as pd

from rulerec.core.wording import counted, listing, percent
from rulerec.data.ratings import Ratings
from rulerec.data.words import Words
from rulerec.discover.contrast import contrast
from rulerec.discover.sides import sides
from rulerec.mining.rule_counts import CHANCE, LIKELY, SOLID
from rulerec.viz.rules.rows import macros

_ITEMS_DRAWN, _PAIRS_DRAWN = 5, 3


class _Bars(NamedTuple):
    """One item or pair in both groups."""

    title: str
    is_likely: bool
    lengths: list[float]  # from 0 to 1
    figures: list[str]


class Contrast(NamedTuple):
    """The result of `rr.contrast`, with the names and sizes of its groups."""

    table: pd.DataFrame
    names: tuple[str, str]
    sizes: tuple[int, int]
    words: Words

    @classmethod
    def of(cls, ratings: Ratings, by: str, values: list[str]) -> "Contrast":
        """Split the data as `rr.sides` does, and compare."""
        a, b, name_a, name_b = sides(ratings, by, values)
        return cls(contrast(a, b), (name_a, name_b), (a.n_users, b.n_users), ratings.words)

    @property
    def differences(self) -> pd.DataFrame:
        """The solid and the likely ones."""
        return self.table[self.table["verdict"] != CHANCE]

    @property
    def summary(self) -> str:
        """How many items and pairs differ."""
        a, b = (
            f"{name} ({self.words.count_users(size)})"
            for name, size in zip(self.names, self.sizes, strict=True)
        )
        solid = self.table[self.table["verdict"] == SOLID]
        n_pairs = int(solid["excess_a"].notna().sum())
        found = [self.words.count_items(len(solid) - n_pairs)] if len(solid) > n_pairs else []
        found += [counted(n_pairs, "pair")] if n_pairs else []
        verb = "differ" if len(solid) > 1 else "differs"
        text = f"{a} against {b}: {listing(found) or 'nothing'} {verb} by more than chance explains."
        n_likely = len(self.differences) - len(solid)
        if n_likely:
            text += f" {n_likely:,} marked “likely” may be luck among so many."
        return text

    def picture(self) -> str:
        """For each group, the items and the pairs that most surely stand out in it."""
        rows = self.differences
        is_pair = rows["excess_a"].notna()
        items = [rows[~is_pair & (rows["higher_in"] == side)][:_ITEMS_DRAWN] for side in "ab"]
        pairs = [rows[is_pair & (rows["higher_in"] == side)][:_PAIRS_DRAWN] for side in "ab"]
        parts = [
            ("More common", f"Share of the {self.words.users}", _bars(items, "share")),
            (
                "More often together",
                "How many times as often as chance would have it",
                _bars(pairs, "excess"),
            ),
        ]
        return str(macros.contrast(self.names, [part for part in parts if any(part[2])]))


def _bars(by_side: list[pd.DataFrame], measure: str) -> list[list[_Bars]]:
    """The bars of each side's rows, all on one scale."""
    columns = [f"{measure}_a", f"{measure}_b"]
    longest = pd.concat(by_side)[columns].to_numpy().max(initial=0)
    return [
        [
            _Bars(
                title,
                verdict == LIKELY,
                [value / longest for value in values],
                [percent(value) if measure == "share" else f"{value:,.1f} ×" for value in values],
            )
            for title, verdict, *values in rows[["titles", "verdict", *columns]].itertuples(index=False)
        ]
        for rows in by_side
    ]
