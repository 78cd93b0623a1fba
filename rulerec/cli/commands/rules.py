"""The rules command: the rules that hold in the data, or a model's rules, itemsets and graph."""

# ruff: noqa: PLC0415

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import rulerec as rr
from rulerec.cli import inputs, terminal
from rulerec.cli.commands.shared import command
from rulerec.cli.options import ByAttribute, ByOrder, Data, Reading, Settings, Top, option, switch
from rulerec.cli.output import Output, columns_in_words

if TYPE_CHECKING:
    from rulerec.models.rule_sets.rules import Rules

_RULE_COLUMNS = ["antecedents", "relation", "consequents", "count", "antecedent_count", "confidence"]
# Shown where the rules have them.
_FURTHER_COLUMNS = ["lift", "expected", "excess", "verdict", "neighbor_count", "weight", "contribution"]


@dataclass
class Wanted(Output):
    """Which rules to list, in what order, and where to."""

    SUFFIXES = (*Output.SUFFIXES, ".pmml", ".graphml")

    item: Annotated[
        str | None, option("Only those with this item: an id or words of a title.", "--item", "-i")
    ] = None
    itemsets: Annotated[bool, switch("List the frequent itemsets instead.", "--itemsets")] = False
    min_confidence: Annotated[float, option("Leave out less confident rules.", min=0, max=1)] = 0.0
    sort: Annotated[
        str | None, option("A measure, such as confidence, support, lift or excess.", metavar="NAME")
    ] = None
    top: Top = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.suffix = self.output.suffix.lower() if self.output else ""
        for_rules = self.min_confidence or self.sort or self.suffix == ".pmml"
        if (self.itemsets and for_rules) or (
            self.suffix == ".graphml" and (for_rules or self.top or self.item)
        ):
            raise rr.SettingError(
                "Itemsets and graphs hold no rules to filter, sort or write as PMML. Ask for one of them."
            )

    def note_if_cut(self, n_rows: int, total: int, noun: str) -> None:
        """Say so if the rows are only the first of `total`."""
        if n_rows < total:
            way_out = "" if self.top else " --top or --output gives more."
            terminal.note(f"The first {n_rows:,} of {total:,} {noun}.{way_out}")


@command
def rules(
    data: Data,
    reading: Reading,
    settings: Settings,
    wanted: Wanted,
    user: Annotated[
        str | None, option("Whose rules. By default, everyone's.", "--user", "-u", metavar="ID")
    ] = None,
    by_order: ByOrder = False,
    by_attribute: ByAttribute = None,
    method: Annotated[str | None, option("Whose kind of rules.", "--method", "-m", metavar="NAME")] = None,
) -> None:
    """List the rules that hold, or a user's own. --output also takes .pmml, and .graphml for the EFIG."""
    from rulerec.cli import models
    from rulerec.models import capabilities

    if (by_order or by_attribute) and user is not None:
        flag = "--by-order" if by_order else "--by-attribute"
        raise rr.SettingError(f"Someone's own rules count people and items. Give --user or {flag}, not both.")
    source = inputs.open_data(data, reading, wanted.output, settings.rules)
    needs_itemsets = wanted.itemsets or wanted.suffix == ".graphml"
    is_everyones = user is None and method is None
    ratings = source.ratings
    if is_everyones or by_order or by_attribute:
        ratings = inputs.counted(ratings, by_order, by_attribute)
    if is_everyones:
        if ratings.has_users:
            terminal.note("These are everyone's rules. For someone's own, add --user.")
        # Unless thresholds are given or saved, everyone's rules are those that hold.
        has_saved_ones = source.saved is not None and capabilities.has_shared_rules(source.saved)
        if not (has_saved_ones or models.asked(settings) or needs_itemsets):
            with terminal.progress("Searching"):
                found = rr.rules_of(ratings)
            _list_rules(found, wanted, "No items go together more often than chance would have it.")
            return
        method = "global"
    if ratings is not source.ratings:
        source = inputs.Source(ratings, source.name, source.paths)

    model = models.fitted(source, method, settings)
    if not capabilities.has_rules(model):
        raise models.lacking(model, "rules", capabilities.has_rules)
    if needs_itemsets and not capabilities.has_itemsets(model):
        raise models.lacking(model, "itemsets", capabilities.has_itemsets)
    needs_nobody = user is None and capabilities.has_shared_rules(model)
    who = None if needs_nobody else inputs.user_or_starter(ratings, user)
    if_none = f"There are none at these settings. {models.way_to_more(model)}"
    if wanted.output and wanted.suffix == ".graphml":
        rr.write_graphml(model.efig(who), wanted.output, ratings)
        terminal.note(f"Wrote the EFIG to {wanted.output}.")
    elif wanted.itemsets:
        _list_itemsets(model.itemsets(who), ratings, wanted, if_none)
    else:
        _list_rules(rr.rules_of(model, who), wanted, if_none)


def _list_rules(rules: "Rules", wanted: Wanted, if_none: str) -> None:
    """Send out the rules that are wanted. Without a threshold, a person gets one row for a pair."""
    from rulerec.export.columns import with_titles
    from rulerec.models.rule_sets.rules import FoundRules

    ratings, rankings = rules.ratings, rules.table.rankings
    if wanted.sort not in (None, *rankings):
        raise rr.SettingError(f"--sort must be one of {', '.join(rankings)}; got {wanted.sort!r}.")
    items = [] if wanted.item is None else [inputs.find_item(ratings, wanted.item)]
    fold = wanted.is_for_a_person and isinstance(rules, FoundRules)
    selection = rules.select(items=items, min_confidence=wanted.min_confidence, fold=fold, by=wanted.sort)
    limit = wanted.limit(wanted.top)
    frame = (selection.first(limit) if limit else selection).to_frame()

    if wanted.output and wanted.suffix == ".pmml":
        rr.write_rules(frame, wanted.output, ratings)
        terminal.note(f"Wrote {len(frame):,} rules to {wanted.output}.")
    else:
        readable = columns_in_words(ratings, *_RULE_COLUMNS, *_FURTHER_COLUMNS, wanted.sort or "")
        wanted.emit([with_titles(frame, ratings)], readable)
    if len(selection) < len(selection.passing):
        terminal.note(
            "A rule's reverse, and longer rules that add little to it, share its row. "
            f"A file holds all {len(selection.passing):,}."
        )
    wanted.note_if_cut(len(frame), len(selection), "rules")
    if selection.limit:
        terminal.note(selection.limit)
    if not len(selection):
        is_too_strict = len(rules.select(items=items)) > 0
        terminal.note("No rule is that confident. Lower --min-confidence." if is_too_strict else if_none)


def _list_itemsets(itemsets: "rr.Itemsets", ratings: "rr.Ratings", wanted: Wanted, if_none: str) -> None:
    """Send out the frequent itemsets that hold the item, the most frequent first."""
    from rulerec.export.columns import with_titles

    found = itemsets.to_frame(marks=True)
    if wanted.item is not None:
        item = inputs.find_item(ratings, wanted.item)
        found = found.loc[[item in itemset for itemset in found["itemsets"]]]
    frame = found.sort_values("count", ascending=False, kind="stable")[: wanted.limit(wanted.top)]
    wanted.emit([with_titles(frame, ratings)], columns_in_words(ratings, *frame.columns))
    wanted.note_if_cut(len(frame), len(found), "itemsets")
    if found.empty:
        terminal.note(if_none)
