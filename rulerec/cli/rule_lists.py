"""The rules command: the rules that hold in the data, or a model's rules, itemsets and graph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

import rulerec as rr
from rulerec.cli import inputs, lists, models, results, terminal
from rulerec.cli.inputs import Source
from rulerec.cli.item_lists import counted
from rulerec.cli.options import Output, Settings
from rulerec.core.arrays import Id
from rulerec.export.columns import with_titles
from rulerec.models import capabilities
from rulerec.models.rule_sets.rules import FoundRules, Rules, rules_of

_RULE_COLUMNS = ["antecedents", "relation", "consequents", "count", "antecedent_count", "confidence"]
# Shown where the rules have them.
_FURTHER_COLUMNS = ["lift", "expected", "excess", "verdict", "neighbor_count", "weight", "contribution"]


@dataclass
class Wanted:
    """Which rules to list, and in what order."""

    itemsets: bool
    item: str | None
    min_confidence: float
    sort: str | None
    top: int | None
    by_order: bool
    by_attribute: str | None

    def items(self, ratings: rr.Ratings) -> list[Id]:
        """The item that is asked for, if one is."""
        return [] if self.item is None else [inputs.find_item(ratings, self.item)]

    def limit(self, out: Output) -> int | None:
        """How many rows to give: a screenful to a person, and all to a program."""
        return self.top or (results.ROWS_SHOWN if out.is_for_a_person else None)


def rules(
    source: Source, key: str | None, user: str | None, settings: Settings, wanted: Wanted, out: Output
) -> None:
    """List everyone's rules, or one user's. Unless thresholds are given or saved, everyone's are those that hold."""
    _check_goes_together(wanted, user, out)
    needs_itemsets = wanted.itemsets or out.suffix == ".graphml"
    is_everyones = user is None and key is None
    ratings = source.ratings
    if is_everyones or wanted.by_order or wanted.by_attribute:
        ratings = counted(ratings, wanted.by_order, wanted.by_attribute)
    if is_everyones:
        if ratings.has_users:
            terminal.note("These are everyone's rules. For someone's own, add --user.")
        has_saved_ones = source.saved is not None and capabilities.has_shared_rules(source.saved)
        if not (has_saved_ones or models.names_settings(settings) or needs_itemsets):
            with terminal.progress("Searching"):
                found = rules_of(ratings)
            _list_rules(found, wanted, out, "No items go together more often than chance would have it.")
            return
        key = "global"
    if ratings is not source.ratings:
        source = Source(ratings, source.name, source.paths)

    model = models.fitted(source, key, settings)
    if not capabilities.has_rules(model):
        raise models.lacking(model, "rules", capabilities.has_rules)
    if needs_itemsets and not capabilities.has_itemsets(model):
        raise models.lacking(model, "itemsets", capabilities.has_itemsets)
    needs_nobody = user is None and capabilities.has_shared_rules(model)
    who = None if needs_nobody else inputs.user_or_starter(model.ratings, user)
    if out.output and out.suffix == ".graphml":
        rr.write_graphml(model.efig(who), out.output, model.ratings)
        terminal.note(f"Wrote the EFIG to {out.output}.")
    elif wanted.itemsets:
        _list_itemsets(model, who, wanted, out)
    else:
        if_none = f"There are no rules at these settings. {lists.way_to_more(model)}"
        _list_rules(rules_of(model, who), wanted, out, if_none)


def _check_goes_together(wanted: Wanted, user: str | None, out: Output) -> None:
    """Refuse options that could not be followed."""
    if (wanted.by_order or wanted.by_attribute) and user is not None:
        flag = "--by-order" if wanted.by_order else "--by-attribute"
        raise rr.SettingError(f"Someone's own rules count people and items. Give --user or {flag}, not both.")
    wants_graph = out.suffix == ".graphml"
    for_rules = wanted.min_confidence or wanted.sort or out.suffix == ".pmml"
    if (wanted.itemsets and for_rules) or (wants_graph and (for_rules or wanted.top or wanted.item)):
        raise rr.SettingError(
            "Itemsets and graphs hold no rules to filter, sort or write as PMML. Ask for one of them."
        )


def _list_rules(rules: Rules, wanted: Wanted, out: Output, if_none: str) -> None:
    """Send out the rules that are wanted. Without a threshold, a person gets one row for a pair."""
    ratings, rankings = rules.ratings, rules.table.rankings
    if wanted.sort not in (None, *rankings):
        raise rr.SettingError(f"--sort must be one of {', '.join(rankings)}; got {wanted.sort!r}.")
    items = wanted.items(ratings)
    fold = out.is_for_a_person and isinstance(rules, FoundRules)
    selection = rules.select(items=items, min_confidence=wanted.min_confidence, fold=fold, by=wanted.sort)
    limit = wanted.limit(out)
    frame = (selection.first(limit) if limit else selection).to_frame()

    if out.output and out.suffix == ".pmml":
        rr.write_rules(frame, out.output, ratings)
        terminal.note(f"Wrote {len(frame):,} rules to {out.output}.")
    else:
        readable = results.columns_in_words(ratings, *_RULE_COLUMNS, *_FURTHER_COLUMNS, wanted.sort or "")
        results.emit([with_titles(frame, ratings)], out, readable)
    if len(selection) < len(selection.passing):
        terminal.note(
            "A rule's reverse, and longer rules that add little to it, share its row. "
            f"A file holds all {len(selection.passing):,}."
        )
    _note_if_cut(frame, len(selection), "rules", wanted)
    if selection.limit:
        terminal.note(selection.limit)
    if not len(selection):
        is_too_strict = len(rules.select(items=items)) > 0
        terminal.note("No rule is that confident. Lower --min-confidence." if is_too_strict else if_none)


def _list_itemsets(model: Any, who: Id, wanted: Wanted, out: Output) -> None:
    """Send out the frequent itemsets that hold the item, the most frequent first."""
    items = wanted.items(model.ratings)
    found = model.itemsets(who).to_frame(marks=True)
    if items:
        found = found.loc[[itemset.issuperset(items) for itemset in found["itemsets"]]]
    frame = found.sort_values("count", ascending=False, kind="stable")[: wanted.limit(out)]
    results.emit(
        [with_titles(frame, model.ratings)], out, results.columns_in_words(model.ratings, *frame.columns)
    )
    _note_if_cut(frame, len(found), "itemsets", wanted)
    if found.empty:
        terminal.note(f"There are no itemsets at these settings. {lists.way_to_more(model)}")


def _note_if_cut(frame: pd.DataFrame, total: int, noun: str, wanted: Wanted) -> None:
    """Say so if the rows are only the first of `total`."""
    if len(frame) < total:
        way_out = "" if wanted.top else " --top or --output gives more."
        terminal.note(f"The first {len(frame):,} of {total:,} {noun}.{way_out}")
