"""The commands about people's lists: recommend, explain and neighbors."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import pandas as pd

import rulerec as rr
from rulerec.cli import flags, inputs, models, results, terminal
from rulerec.cli.options import Output, Workers
from rulerec.core.arrays import Id
from rulerec.core.messages import Message
from rulerec.data.taste import user_name
from rulerec.export.columns import with_titles
from rulerec.export.mailing import mailing_lists
from rulerec.models import capabilities
from rulerec.models.batches import UnservedWarning

# For each value of --by, the columns that a person sees beside the contribution.
_VIEW_COLUMNS = {
    "item": ["source"],
    "rule": ["rule", "terms", "count", "antecedent_count"],
    "neighbor": ["source", "similarity", "rule", "count", "antecedent_count"],
    "evidence": ["kind", "user_id", "antecedents", "count", "antecedent_count"],
}
# With learned weights a rule is one term of the score, and a neighbor has a share in many rules.
_WEIGHTED_VIEW_COLUMNS = _VIEW_COLUMNS | {
    "rule": ["rule", "count", "antecedent_count"],
    "neighbor": ["source", "similarity"],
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
) -> None:
    """List the top items for the users, or for everyone as they are computed."""
    ratings = model.ratings
    n_asked = len([ratings.user_index(user) for user in users]) if users else ratings.n_users
    tally: Counter[str] = Counter()  # lists, by what they rest on

    def tallied(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for chunk in chunks:
            n_lists = int((chunk["rank"] == 1).sum())
            n_personal = chunk.loc[chunk["source"] == "personal", "user_id"].nunique()
            tally.update(served=n_lists, personal=n_personal)
            yield chunk if mailing else chunk.drop(columns="source")

    whose = ["user_id"] if n_asked > 1 else []
    shown = [*whose, "rank", "item_id", "title", "new_or_again", "source", "score", "reason"]
    make_lists: Callable[..., Iterator[pd.DataFrame]] = (
        partial(mailing_lists, model) if mailing else model.recommend_chunks
    )
    with (
        terminal.progress("Recommending", beside_output=out.output is None) as progress,
        warnings.catch_warnings(record=True, action="always", category=UnservedWarning) as caught,
    ):
        running = {"n_jobs": workers.jobs, "scheduler": workers.scheduler, "progress": progress}
        chunks = make_lists(n, users=users or None, reasons=reasons, **running)
        results.emit(tallied(chunks), out, results.columns_in_words(ratings, *shown), streamed=not users)
    for warning in caught:
        terminal.note(warning.message)
        tally.update(skipped=len(getattr(warning.message, "user_ids", [])))
    if users and n_asked == 1 and not tally["skipped"]:
        _note_what_it_rests_on(model, users[0], n)
    else:
        _note_who_is_not_served(model, n_asked - tally["skipped"], tally["served"], tally["personal"])


def _note_what_it_rests_on(model: rr.Recommender, user: Id, n: int) -> None:
    """Say so if someone's list is not their own, as the app does, and what each business rule did to it."""
    note = rr.offer(model, user, n).note
    if note:
        terminal.note(flags.worded(note))
    for effect in model.rule_effects(user, n):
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
    listed = model.recommend(user_id, n)["item_id"].tolist()
    if item is None and not listed:
        raise rr.DataError(
            f"For {name}, nothing is left to recommend. Ask about an --item, or another --user."
        )
    _note_what_it_rests_on(model, user_id, n)
    why = model.explain(user_id, listed[0] if item is None else inputs.find_item(ratings, item))

    if why.item_id in listed:
        rank = listed.index(why.item_id) + 1
        results.tell(
            out, f"{why.title} is number {rank} for {name}, with a score of {why.score:.3f}.", why.reason
        )
    else:
        obstacle = flags.worded(model.why_not(user_id, why.item_id, n).reason)
        results.tell(out, f"{why.title} is not in the top {n} for {name}.", obstacle)
    if why.rows:
        results.tell(out, "")
    views = {"item": why.by_item, "rule": why.by_rule, "neighbor": why.by_neighbor}
    rows = views[by]() if by in views else why.evidence
    shown = (_WEIGHTED_VIEW_COLUMNS if capabilities.has_weights(model) else _VIEW_COLUMNS)[by]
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
