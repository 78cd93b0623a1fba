"""The rules command: the rules that hold in the data, or a model's rules, itemsets and graph."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import rulerec as rr
from rulerec.cli import inputs, lists, models, results, terminal
from rulerec.cli.inputs import Source
from rulerec.cli.item_lists import counted, with_evidence
from rulerec.cli.options import Output, Settings
from rulerec.core.arrays import Id
from rulerec.discover.find import RANKINGS
from rulerec.export.columns import with_titles
from rulerec.mining.folding import fold
from rulerec.mining.rules import RuleTable
from rulerec.models import capabilities

_RULES_FOUND = 500  # as in rr.find_rules, unless --top asks for more
_RULE_COLUMNS = ["antecedents", "relation", "consequents", "count", "antecedent_count", "confidence", "lift"]
_FURTHER_COLUMNS = ["lift_low", "evidence", "neighbor_count", "weight"]  # where the rules have them


@dataclass
class Wanted:
    """Which rules to list, and in what order."""

    itemsets: bool
    item: str | None
    min_confidence: float
    sort: str | None
    top: int | None
    by_order: bool

    def limit(self, out: Output) -> int | None:
        """How many rows to give: a screenful to a person, and all to a program."""
        return self.top or (results.ROWS_SHOWN if out.is_for_a_person else None)


def rules(
    source: Source, key: str | None, user: str | None, settings: Settings, wanted: Wanted, out: Output
) -> None:
    """List everyone's rules, or one user's. Unless thresholds are given or saved, everyone's are those that hold."""
    _check_goes_together(wanted, user, out)
    if user is None and key is None:
        ratings = counted(source.ratings, wanted.by_order)
        if ratings.has_users:
            terminal.note("These are everyone's rules. For someone's own, add --user.")
        has_saved_ones = source.saved is not None and capabilities.has_shared_rules(source.saved)
        has_thresholds = has_saved_ones or models.names_settings(settings)
        if not (has_thresholds or wanted.itemsets or out.suffix == ".graphml"):
            _rules_that_hold(ratings, wanted, out)
            return
        key = "global"
    if wanted.by_order:
        source = Source(counted(source.ratings, by_order=True), source.name, source.paths)
    _of_model(models.fitted(source, key, settings), user, wanted, out)


def _check_goes_together(wanted: Wanted, user: str | None, out: Output) -> None:
    """Refuse options that could not be followed."""
    if wanted.by_order and user is not None:
        raise rr.SettingError("Someone's own rules count people. Give --user or --by-order, not both.")
    wants_graph = out.suffix == ".graphml"
    for_rules = wanted.min_confidence or wanted.sort or out.suffix == ".pmml"
    if (wanted.itemsets and for_rules) or (wants_graph and (for_rules or wanted.top or wanted.item)):
        raise rr.SettingError(
            "Itemsets and graphs hold no rules to filter, sort or write as PMML. Ask for one of them."
        )


def _rules_that_hold(ratings: rr.Ratings, wanted: Wanted, out: Output) -> None:
    """List what `rr.find_rules` gives."""
    items = None if wanted.item is None else [inputs.find_item(ratings, wanted.item)]
    most = max(wanted.top or 0, _RULES_FOUND)
    by = wanted.sort if wanted.sort in RANKINGS else "lift_low"
    with terminal.progress("Searching"):
        found = rr.find_rules(ratings, most, items=items, by=by)
    table = RuleTable.from_frame(found, ratings)
    if len(table) and out.is_for_a_person and not (wanted.sort or wanted.min_confidence):
        table = table.take(fold(table) == np.arange(len(table)))
        terminal.note("A pair is shown in its more confident direction. A file holds both.")
    _list_rules(table, ratings, wanted, out)
    if len(found) >= most - 1:  # a pair that does not fit whole is left out
        terminal.note(
            f"The search stopped at {most:,} rules, counting each direction. --top {2 * most} goes further."
        )
    if found.empty:
        terminal.note("No items go together more often than chance would have it.")


def _of_model(model: rr.Recommender, user: str | None, wanted: Wanted, out: Output) -> None:
    """List a model's rules or itemsets, or write its graph."""
    if not capabilities.has_rules(model):
        raise models.lacking(model, "rules", capabilities.has_rules)
    if (wanted.itemsets or out.suffix == ".graphml") and not capabilities.has_itemsets(model):
        raise models.lacking(model, "itemsets", capabilities.has_itemsets)
    ratings = model.ratings
    needs_nobody = user is None and capabilities.has_shared_rules(model)
    who = None if needs_nobody else inputs.user_or_starter(ratings, user)
    items = [] if wanted.item is None else [inputs.find_item(ratings, wanted.item)]
    if out.output and out.suffix == ".graphml":
        rr.write_graphml(model.efig(who), out.output, ratings)
        terminal.note(f"Wrote the EFIG to {out.output}.")
    elif wanted.itemsets:
        _list_itemsets(model, who, items, wanted, out)
    else:
        table = _rule_table(model, who, items).filter(items=items)
        _list_rules(table, ratings, wanted, out)
        if not len(table):
            terminal.note(f"There are no rules at these settings. {lists.way_to_more(model)}")


def _rule_table(model: Any, who: Id, items: list[Id]) -> RuleTable:
    """A model's rules. Mined ones can be millions, so only those that are shown become a frame."""
    if capabilities.has_rule_sets(model):
        return model.itemsets(who).rule_table
    if items and not set(items) & set(model.profile(who).to_frame()["item_id"]):
        return RuleTable.from_frame(model.rules(who, items=items), model.ratings)  # wherever it ranks
    return RuleTable.from_frame(model.rules(who), model.ratings)


def _list_rules(table: RuleTable, ratings: rr.Ratings, wanted: Wanted, out: Output) -> None:
    """Filter, sort and cut the rules, and send them out."""
    if wanted.sort not in (None, *table.rankings):
        raise rr.SettingError(f"--sort must be one of {', '.join(table.rankings)}; got {wanted.sort!r}.")
    kept = table.filter(min_confidence=wanted.min_confidence)
    is_in_order = "p_adjusted" in table.rankings or "weight" in table.rankings  # mined rules come unsorted
    if wanted.sort or not is_in_order:
        first = kept.best(wanted.sort or "confidence", wanted.limit(out))
    else:
        first = kept.take(slice(wanted.limit(out)))
    frame = first.to_frame()
    if wanted.sort:
        frame[wanted.sort] = first.measure(wanted.sort)

    if out.output and out.suffix == ".pmml":
        rr.write_rules(frame, out.output, ratings)
        terminal.note(f"Wrote {len(frame):,} rules to {out.output}.")
    else:
        readable = results.columns_in_words(ratings, *_RULE_COLUMNS, *_FURTHER_COLUMNS, wanted.sort or "")
        results.emit([with_titles(frame, ratings)], out, lambda rows: readable(with_evidence(rows)))
    _note_if_cut(frame, len(kept), "rules", wanted)
    if len(table) and not len(kept):
        terminal.note("No rule is that confident. Lower --min-confidence.")


def _list_itemsets(model: Any, who: Id, items: list[Id], wanted: Wanted, out: Output) -> None:
    """Send out the frequent itemsets that hold the items, the most frequent first."""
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
