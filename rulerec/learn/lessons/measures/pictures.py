"""A rule in the table, and against its base rate."""

from collections.abc import Sequence
from typing import Literal

from rulerec.core.wording import percent
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.lessons.measures.facts import CountedRule
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN


def counted_rows(rule: CountedRule, side: Literal["", "left", "right"] = "") -> str:
    """The table, with the baskets that hold both sides lit, and those that hold only this `side` lit apart."""
    rows = {}
    if side:
        rows = dict.fromkeys(rule.grid.holders(rule.left if side == "left" else [rule.right]), "gray")
    rows |= dict.fromkeys(rule.grid.holders([*rule.left, rule.right]), "green")
    remarks = {user: "both sides" if tone == "green" else f"{side} side only" for user, tone in rows.items()}
    items = dict.fromkeys(rule.left, "blue") | {rule.right: "orange"}
    return parts.matrix(rule.grid, rows=rows, items=items, remarks=remarks, focus=True)


def against_base_rate(rule: CountedRule) -> str:
    shares = [("Base rate", GRAY, rule.base_rate), ("Confidence", GREEN, rule.confidence)]
    return parts.bars(
        [Bar(name, percent(share.value), share.value, color) for name, color, share in shares if share]
    )


def suspects(rules: Sequence[CountedRule], picked: CountedRule | None, choice: str) -> str:
    """Rules by confidence. Only the picked one shows its base rate."""
    rows = []
    for rule in rules:
        confidence = rule.counts.confidence
        tick = rule.base_rate.value if rule == picked else None
        rows.append(Bar(str(rule), percent(confidence), confidence, GREEN, tick=tick))
    note = "Bars show confidence." + (" The tick is the picked rule’s base rate." if picked else "")
    return parts.bars(rows, choice=choice, picked=str(picked)) + macros.note(note)
