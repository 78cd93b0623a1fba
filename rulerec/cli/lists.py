"""The commands about people's lists: recommend, explain and neighbors."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

import rulerec as rr
from rulerec.cli import flags, inputs, models, results, terminal
from rulerec.cli.options import Output, Workers
from rulerec.core.messages import Message
from rulerec.data.taste import user_name
from rulerec.export.columns import with_titles
from rulerec.export.mailing import mailing_lists, one_row_each
from rulerec.models import capabilities
from rulerec.models.batches import UnservedWarning, UsersWarning, many_lists
from rulerec.models.business import effects
from rulerec.models.offer import Offer

# For each value of --by, the columns that a person sees beside the contribution.
_VIEW_COLUMNS = {
    "item": ["source"],
    "rule": ["rule", "terms", "count", "antecedent_count"],
    "neighbor": ["source", "similarity", "rule", "count", "antecedent_count"],
    "evidence": ["kind", "user_id", "antecedents", "count", "antecedent_count"],
}


def recommend(
    model: rr.Recommender,
    users: Sequence[str] | None,
    n: int,
    workers: Workers,
    out: Output,
    *,
    reasons: bool,
    mailing: bool,
    wide: bool,
) -> None:
    """Write the list on show for the users, or for everyone as they are computed."""
    ratings = model.ratings
    if users and not any(map(ratings.has_user, users)):
        ratings.user_index(users[0])  # raises: that is a typing error or the wrong file, and no new customer
    n_asked = len(set(users)) if users else ratings.n_users
    tally: Counter[str] = Counter()  # users, by what their lists rest on

    def tallied(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for chunk in chunks:
            n_personal = chunk.loc[chunk["source"] == "personal", "user_id"].nunique()
            tally.update(served=chunk["user_id"].nunique(), personal=n_personal)
            if wide:
                yield one_row_each(chunk, model, n)
            else:
                yield chunk if mailing else chunk.drop(columns="source")

    whose = ["user_id"] if n_asked > 1 else []
    shown = [*whose, "rank", "item_id", "title", "new_or_again", "source", "score", "reason"]
    readable = pd.DataFrame if wide else results.columns_in_words(ratings, *shown)
    with (
        terminal.progress("Recommending", beside_output=out.output is None) as progress,
        warnings.catch_warnings(record=True, action="always", category=UsersWarning) as caught,
    ):
        options: dict[str, Any] = {
            "users": users or None,
            "n_jobs": workers.jobs,
            "scheduler": workers.scheduler,
            "progress": progress,
        }
        if mailing or wide:
            chunks = mailing_lists(model, n, reasons=reasons, **options)
        else:
            chunks = many_lists(model, n, ["reason"] if reasons else [], on_shelves=True, **options)
        results.emit(tallied(chunks), out, readable, streamed=not users)
    for warning in caught:
        terminal.note(warning.message)
        if isinstance(warning.message, UnservedWarning):
            tally["skipped"] += len(warning.message.user_ids)
    if users and n_asked == 1 and not tally["skipped"]:
        _note_what_it_rests_on(rr.offer(model, users[0], n))
    else:
        _note_who_is_not_served(model, n_asked - tally["skipped"], tally["served"], tally["personal"])


def _note_what_it_rests_on(shown: Offer) -> None:
    """Say so if someone's list is not their own, as the app does, and what each business rule did to it."""
    if shown.note:
        terminal.note(flags.worded(shown.note))
    for effect in effects.on_list(shown):
        terminal.note(effect.sentence)


def _note_who_is_not_served(model: rr.Recommender, n_asked: int, n_served: int, n_personal: int) -> None:
    """Say how many got no list, and how many got nothing of their own."""
    everyone = model.ratings.words.count_users(n_asked)
    if n_served < n_asked:
        terminal.note(f"For {n_asked - n_served:,} of {everyone}, nothing is left to recommend.")
    if n_personal < n_served and model.traits.personal:
        terminal.note(
            f"For {n_served - n_personal:,} of {everyone}, the list holds only what is popular with everyone. "
            + way_to_more(model)
        )


def way_to_more(model: rr.Recommender) -> str:
    """What to change where a model finds nothing."""
    if capabilities.has_rule_sets(model):
        return flags.worded(Message("Try another --method, or ", model.policy.more, "."))
    return "Try another --method."


def explain(model: rr.Recommender, user: str | None, item: str | None, by: str, n: int, out: Output) -> None:
    """Say where an item stands in someone's list and why, then list the rows that add up to its score."""
    ratings = model.ratings
    user_id = inputs.user_or_starter(ratings, user)
    name = user_name(user_id, ratings)
    listed = rr.offer(model, user_id, n)
    if item is None and not listed.ranks:
        raise rr.DataError(
            f"For {name}, nothing is left to recommend. Ask about an --item, or another --user."
        )
    _note_what_it_rests_on(listed)
    why = listed.explain(listed.item_ids[0] if item is None else inputs.find_item(ratings, item))

    if shelf := listed.shelf_of(why.item):
        place = f"number {listed.ranks[why.item]}" + (f" under “{shelf.title}”" if shelf.title else "")
        results.tell(out, f"{why.label} is {place} for {name}, with a score of {why.score:.3f}.", why.reason)
    else:
        obstacle = flags.worded(listed.why_not(why.item_id).reason)
        results.tell(out, f"{why.label} is not in the top {n} for {name}.", obstacle)
    if why.rows:
        results.tell(out, "")
    views = {"item": why.by_item, "rule": why.by_rule, "neighbor": why.by_neighbor}
    rows = views[by]() if by in views else why.evidence
    shown = _VIEW_COLUMNS[by]
    if by == "neighbor" and any(row.kind == "weighted" for row in why.rows):
        shown = ["source", "similarity"]  # each neighbor has a share in many rules
    readable = results.columns_in_words(ratings, *shown, "contribution")
    results.emit([with_titles(rows, ratings)], out, readable)


def neighbors(model: rr.Recommender, user: str | None, out: Output) -> None:
    """List the users most like someone."""
    if not capabilities.has_neighbors(model):
        raise models.lacking(model, "neighbors", capabilities.has_neighbors)
    user_id = inputs.user_or_starter(model.ratings, user)
    found = model.neighbors(user_id)
    results.emit([found], out, results.columns_in_words(model.ratings, *found.columns))
    if found.empty:
        terminal.note(f"{user_name(user_id, model.ratings)} has no neighbor. Try another --similarity.")
