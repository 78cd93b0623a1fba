"""Rules that come as a frame, such as WeightedNRR's, behind the interface of `RuleTable`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from rulerec.core.arrays import Flags, Id, Ints
from rulerec.mining.rules import RuleTable

_BEST_RULES = 500


@dataclass(frozen=True, eq=False)
class RuleFrame:
    frame: pd.DataFrame

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, rows: Ints | Flags) -> RuleFrame:
        return RuleFrame(self.frame.iloc[rows].reset_index(drop=True))

    def filter(
        self,
        *,
        left: Collection[Id] = (),
        right: Collection[Id] = (),
        min_confidence: float = 0.0,
        min_support: float = 0.0,
        min_lift: float = 0.0,
    ) -> RuleFrame:
        frame = self.frame
        least = {"confidence": min_confidence, "support": min_support, "lift": min_lift}
        keep = ~frame[list(least)].lt(pd.Series(least)).any(axis=1)
        for side, items in {"antecedents": left, "consequents": right}.items():
            if items:
                keep &= ~frame[side].map(frozenset(items).isdisjoint).astype(bool)
        return self.take(keep.to_numpy())

    def best(self, by: str = "contribution", n: int | None = None) -> RuleFrame:
        return RuleFrame(self.frame.sort_values([by, "count"], ascending=False, ignore_index=True).iloc[:n])

    def to_frame(self) -> pd.DataFrame:
        return self.frame


Rules = RuleTable | RuleFrame


def densest_block(rules: Rules, by: str, side: int) -> pd.DataFrame:
    """Every rule between the left sides and the right sides that occur most among the best rules."""
    best = rules.best(by, _BEST_RULES).to_frame()
    rights = best["consequents"].value_counts().index[:side]
    lefts = best.loc[best["consequents"].isin(rights), "antecedents"].value_counts().index[:side]
    on_left = frozenset().union(*lefts)
    rules = rules.filter(left=on_left, right=frozenset().union(*rights))
    block = (rules.take(rules.fires(on_left, ())) if isinstance(rules, RuleTable) else rules).to_frame()
    return block[block["antecedents"].isin(lefts)]
