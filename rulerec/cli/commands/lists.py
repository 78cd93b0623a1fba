"""The commands about people's lists: recommend, explain, neighbors and report."""

# ruff: noqa: PLC0415

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal

import rulerec as rr
from rulerec.cli import flags, inputs, options, terminal
from rulerec.cli.commands.shared import command
from rulerec.cli.options import Data, Reading, Settings, option, switch
from rulerec.cli.output import Output, columns_in_words, page_path
from rulerec.core.files import write_bytes

if TYPE_CHECKING:
    from rulerec.models.offer import Offer

_LIST_COLUMNS = ["rank", "item_id", "title", "new_or_again", "source", "score", "reason"]
# For each value of --by, the columns that a person sees beside the contribution.
_VIEW_COLUMNS = {
    "item": ["source"],
    "rule": ["rule", "terms", "count", "antecedent_count"],
    "neighbor": ["source", "similarity", "rule", "count", "antecedent_count"],
    "evidence": ["kind", "user_id", "antecedents", "count", "antecedent_count"],
}


@command
def recommend(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    users: Annotated[
        list[str] | None, option("A user's id. Repeatable.", "--user", "-u", metavar="ID")
    ] = None,
    everyone: Annotated[bool, switch("Every user, which is the default without --user.", "--all")] = False,
    n: options.Length = 10,
    reasons: Annotated[bool, switch("A sentence on why, for each item.")] = True,
    repeats: options.Repeats = None,
    mailing: Annotated[
        bool, switch("Add the columns new_or_again, source and customer_reason.", "--mailing")
    ] = False,
    wide: Annotated[
        bool, switch("A mailing with one row for each user, and the item table's columns.", "--wide")
    ] = False,
    method: options.OneMethod = None,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
) -> None:
    """List the top items for one user or for all, with reasons."""
    import pandas as pd

    from rulerec.cli import models
    from rulerec.export.mailing import mailing_lists, one_row_each
    from rulerec.models.batches import UnservedWarning, UsersWarning, many_lists

    if users and everyone:
        raise rr.SettingError("Give --user or --all, not both.")
    source = inputs.open_data(data, reading, out.output, settings.rules)
    ratings = source.ratings
    unknown = [user for user in dict.fromkeys(users or ()) if not ratings.has_user(user)]
    if unknown and not (source.saved and source.saved._falls_back):
        ratings.user_index(unknown[0])  # raises the error that names the user
    model = models.listing(source, method, settings, repeats)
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
    readable = pd.DataFrame if wide else columns_in_words(ratings, *whose, *_LIST_COLUMNS)
    run: dict[str, Any] = {"users": users or None, "n_jobs": jobs, "scheduler": scheduler}
    with (
        terminal.progress("Recommending", beside_output=out.output is None) as progress,
        warnings.catch_warnings(record=True, action="always", category=UsersWarning) as caught,
    ):
        if mailing or wide:
            chunks = mailing_lists(model, n, reasons=reasons, progress=progress, **run)
        else:
            extras = ["reason"] if reasons else []
            chunks = many_lists(model, n, extras, on_shelves=True, progress=progress, **run)
        out.emit(tallied(chunks), readable, streamed=not users)

    for warning in caught:
        terminal.note(warning.message)
        if isinstance(warning.message, UnservedWarning):
            n_asked -= len(warning.message.user_ids)
    if users and n_asked == 1 and not caught:
        _note_what_it_rests_on(rr.offer(model, users[0], n))
        return
    asked = ratings.words.count_users(n_asked)
    if tally["served"] < n_asked:
        terminal.note(f"For {n_asked - tally['served']:,} of {asked}, nothing is left to recommend.")
    n_popular = tally["served"] - tally["personal"] - len(unknown)  # a warning has named the unknown
    if n_popular > 0 and model.traits.personal:
        terminal.note(
            f"For {n_popular:,} of {asked}, the list holds only what is popular with everyone. "
            + models.way_to_more(model)
        )


def _note_what_it_rests_on(shown: "Offer") -> None:
    """Say so if someone's list is not their own, as the app does, and what each business rule did to it."""
    from rulerec.models.business import effects

    if shown.note:
        terminal.note(flags.worded(shown.note))
    for effect in effects.on_list(shown):
        terminal.note(effect.sentence)


@command
def explain(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: options.OneUser = None,
    item: Annotated[
        str | None, option("An id or words of a title. By default, the top item.", "--item", "-i")
    ] = None,
    by: Annotated[
        Literal["item", "rule", "neighbor", "evidence"],
        option("How to group the rows that add up to the score."),
    ] = "item",
    n: options.Length = 10,
    repeats: options.Repeats = None,
    method: options.OneMethod = None,
) -> None:
    """Take an item's score apart, or say why the item is not recommended."""
    from rulerec.cli import models
    from rulerec.data.taste import user_name
    from rulerec.export.columns import with_titles

    source = inputs.open_data(data, reading, out.output, settings.rules)
    ratings = source.ratings
    user_id = inputs.user_or_starter(ratings, user)
    name = user_name(user_id, ratings)
    listed = rr.offer(models.listing(source, method, settings, repeats), user_id, n)
    if item is None and not listed.ranks:
        raise rr.DataError(
            f"For {name}, nothing is left to recommend. Ask about an --item, or another --user."
        )
    _note_what_it_rests_on(listed)
    why = listed.explain(listed.item_ids[0] if item is None else inputs.find_item(ratings, item))

    if shelf := listed.shelf_of(why.item):
        place = f"number {listed.ranks[why.item]}" + (f" under “{shelf.title}”" if shelf.title else "")
        out.tell(f"{why.label} is {place} for {name}, with a score of {why.score:.3f}.", why.reason)
    else:
        obstacle = flags.worded(listed.why_not(why.item_id).reason)
        out.tell(f"{why.label} is not in the top {n} for {name}.", obstacle)
    if why.rows:
        out.tell("")
    views = {"item": why.by_item, "rule": why.by_rule, "neighbor": why.by_neighbor}
    rows = views[by]() if by in views else why.evidence
    shown = _VIEW_COLUMNS[by]
    if by == "neighbor" and any(row.kind == "weighted" for row in why.rows):
        shown = ["source", "similarity"]  # each neighbor has a share in many rules
    out.emit([with_titles(rows, ratings)], columns_in_words(ratings, *shown, "contribution"))


@command
def neighbors(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: options.OneUser = None,
    method: options.OneMethod = None,
) -> None:
    """List the users most like one user."""
    from rulerec.cli import models
    from rulerec.models.capabilities import has_neighbors

    model = models.fitted(inputs.open_data(data, reading, out.output, settings.rules), method, settings)
    if not has_neighbors(model):
        raise models.lacking(model, "neighbors", has_neighbors)
    found = model.neighbors(inputs.user_or_starter(model.ratings, user))
    out.emit([found], columns_in_words(model.ratings, *found.columns))
    if found.empty:
        terminal.note(f"This {model.ratings.words.user} has no neighbor. Try another --similarity.")


@command
def report(
    data: Data,
    reading: Reading,
    settings: Settings,
    user: options.OneUser = None,
    output: options.Page = None,
    n: options.Length = 10,
    repeats: options.Repeats = None,
    method: options.OneMethod = None,
) -> None:
    """Write one user's list, reasons, neighbors and EFIG as an HTML file that opens offline."""
    from rulerec.cli import models
    from rulerec.viz.handouts.report import report_html

    path = page_path(output, "report.html")
    source = inputs.open_data(data, reading, path, settings.rules)
    user_id = inputs.user_or_starter(source.ratings, user)
    write_bytes(report_html(models.listing(source, method, settings, repeats), user_id, n).encode(), path)
    terminal.note(f"Wrote the report to {path}.")
