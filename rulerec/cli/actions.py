"""What the commands do, once their options are known."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import rulerec as rr
from rulerec.cli import inputs, terminal
from rulerec.cli.options import OTHER_FLAGS, Output, Workers
from rulerec.core.files import write_bytes
from rulerec.data.taste import user_name
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.summary import SHARES, metrics_of
from rulerec.export.columns import holds_itemsets, with_titles
from rulerec.export.tables import stream_table
from rulerec.mining.itemsets import Itemsets
from rulerec.models.base import NeighborRecommender
from rulerec.models.rule_models import RuleRecommender

_RULES_SHOWN = 20
_RULE_COLUMNS = [
    "antecedents",
    "relation",
    "consequents",
    "count",
    "antecedent_count",
    "confidence",
    "lift",
    "weight",
]
_READABLE = {"antecedents": "if", "consequents": "then", "itemsets": "itemset", "antecedent_count": "of"}


def recommend(
    model: rr.Recommender, users: Sequence[str] | None, n: int, reasons: bool, workers: Workers, out: Output
) -> None:
    asked = [model.ratings.user_index(user) for user in users] if users else range(model.ratings.n_users)
    served = 0

    def counted(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        nonlocal served
        for chunk in chunks:
            served += int((chunk["rank"] == 1).sum())
            yield chunk

    def readable(chunk: pd.DataFrame) -> pd.DataFrame:
        columns = ["user_id", "rank", "item_id", "title", "score", "reason"][len(asked) == 1 : 5 + reasons]
        return _without_idle_titles(chunk[columns], titled).rename(
            columns=lambda name: name.removesuffix("_id")
        )

    titled = model.ratings.titles.tolist() != [str(item) for item in model.ratings.item_ids]
    with terminal.progress("Recommending", beside_output=out.output is None) as progress:
        chunks = model.recommend_chunks(
            n,
            users=users or None,
            reasons=reasons,
            n_jobs=workers.jobs,
            scheduler=workers.scheduler,
            progress=progress,
        )
        _emit(counted(chunks), out, readable, whole=bool(users))
    if served < len(asked):
        who = (
            user_name(users[0])
            if users and len(users) == 1
            else f"{len(asked) - served:,} of {len(asked):,} users"
        )
        terminal.note(f"{who} got no recommendation. {_way_to_more(model)}")


def _without_idle_titles(frame: pd.DataFrame, titled: bool) -> pd.DataFrame:
    return frame if titled else frame.drop(columns="title")


def _way_to_more(model: rr.Recommender) -> str:
    suggest = "Try --suggest" if isinstance(model, rr.NRR) else "Try another --method"
    why = "'rulerec explain --user ID --item ID' says what keeps an item out."
    if isinstance(model, RuleRecommender):
        return terminal.with_flags(f"{suggest}, or {model.policy.more}. {why}", OTHER_FLAGS)
    return f"{suggest}. {why}"


def explain(model: rr.Recommender, user: str | None, item: str | None, by: str, n: int, out: Output) -> None:
    ratings = model.ratings
    user_id = inputs.user_or_starter(ratings, user)
    listed = model.recommend(user_id, n)["item_id"].tolist()
    if item is None and not listed:
        raise rr.DataError(f"{user_name(user_id)} gets no recommendation to explain. {_way_to_more(model)}")
    why = model.explain(user_id, listed[0] if item is None else inputs.find_item(ratings, item))

    tell = terminal.say if _is_readable(out) else terminal.note
    if why.item_id in listed:
        place = f"number {listed.index(why.item_id) + 1}"
        tell(f"{why.title} is {place} for {user_name(user_id)}, with a score of {why.score:.3f}.")
        tell(why.reason)
    else:
        tell(f"{why.title} is not in the top {n} for {user_name(user_id)}.")
        tell(model.why_not(user_id, why.item_id, n).reason)
    views: dict[str, tuple[Callable[[], pd.DataFrame], list[str]]] = {
        "item": (why.by_item, ["source"]),
        "rule": (why.by_rule, ["rule", "terms", "count", "antecedent_count"]),
        "neighbor": (why.by_neighbor, ["source", "similarity", "rule", "count", "antecedent_count"]),
        "evidence": (lambda: why.evidence, ["kind", "user_id", "antecedents", "count", "antecedent_count"]),
    }
    view, columns = views[by]
    if _is_readable(out) and why.rows:
        terminal.say("")
    _emit(
        [with_titles(view(), ratings)], out, lambda rows: _in_words(rows[[*columns, "contribution"]], ratings)
    )


def rules(
    model: rr.Recommender,
    user: str | None,
    out: Output,
    *,
    itemsets: bool,
    min_confidence: float,
    sort: str | None,
    top: int | None,
) -> None:
    ratings = model.ratings
    suffix = out.output.suffix.lower() if out.output and not out.format else ""
    wants_graph = suffix == ".graphml"
    if (itemsets or wants_graph) and (min_confidence or sort or (wants_graph and top) or suffix == ".pmml"):
        raise rr.SettingError(
            "Itemsets and graphs hold no rules to filter, sort or write as PMML. Ask for one of them."
        )
    if not isinstance(model, RuleRecommender | rr.WeightedNRR):
        raise rr.SettingError(f"{type(model).__name__} has no rules. Use --method nrr, global or weighted.")
    who = (
        None if isinstance(model, rr.GlobalRules) and user is None else inputs.user_or_starter(ratings, user)
    )
    limit = top or (_RULES_SHOWN if _is_readable(out) else None)

    if isinstance(model, rr.WeightedNRR):
        if itemsets or wants_graph:
            raise rr.SettingError("Weighted rules have no itemsets and no EFIG. Use --method nrr or global.")
        frame = model.rules(who, min_confidence)
        frame, total = (
            (frame.sort_values(sort, ascending=False, kind="stable") if sort else frame)[:limit],
            len(frame),
        )
    elif out.output and wants_graph:
        rr.write_graphml(model.efig(who), out.output, ratings)
        terminal.note(f"Wrote the EFIG to {out.output}.")
        return
    else:
        frame, total = _mined(model.itemsets(who), itemsets, min_confidence, sort or "confidence", limit)

    if out.output and suffix == ".pmml":
        rr.write_rules(frame, out.output, ratings)
        terminal.note(f"Wrote {len(frame):,} rules to {out.output}.")
    else:
        shown = list(frame) if itemsets else [name for name in [*_RULE_COLUMNS, sort] if name in frame]
        _emit(
            [with_titles(frame, ratings)], out, lambda rows: _in_words(rows[[*dict.fromkeys(shown)]], ratings)
        )
    noun = "itemsets" if itemsets else "rules"
    if not total:
        more = "Lower --min-confidence." if min_confidence else _way_to_more(model)
        terminal.note(f"There are no {noun} at these settings. {more}")
    elif len(frame) < total:
        terminal.note(
            f"The first {len(frame):,} of {total:,} {noun}."
            + ("" if top else " --top or --output gives more.")
        )


def _mined(
    found: Itemsets, itemsets: bool, min_confidence: float, sort: str, limit: int | None
) -> tuple[pd.DataFrame, int]:
    if itemsets:
        frame = found.to_frame(marks=True).sort_values("count", ascending=False, kind="stable")
        return frame[:limit], len(found)
    table = found.rule_table.filter(min_confidence=min_confidence)
    return table.best(sort, limit).to_frame(), len(table)


def neighbors(model: rr.Recommender, user: str | None, out: Output) -> None:
    if not isinstance(model, NeighborRecommender):
        raise rr.SettingError(f"{type(model).__name__} has no neighbors. Use --method nrr, knn or weighted.")
    user_id = inputs.user_or_starter(model.ratings, user)
    found = model.neighbors(user_id)
    _emit([found], out, lambda rows: rows.rename(columns={"user_id": "user"}))
    if found.empty:
        terminal.note(f"Nobody is similar to {user_name(user_id)}. Try another --similarity.")


def evaluate(
    models: dict[str, rr.Recommender], ratings: rr.Ratings, workers: Workers, out: Output, **protocol: Any
) -> None:
    with terminal.progress("Evaluating") as progress:
        results = rr.evaluate(
            models, ratings, n_jobs=workers.jobs, scheduler=workers.scheduler, progress=progress, **protocol
        )
    _emit([results], out, _means)
    if _is_readable(out):
        terminal.say("")
        terminal.say(rr.verdict(results))
    else:
        terminal.note(rr.verdict(results))


def _means(results: pd.DataFrame) -> pd.DataFrame:
    """A row per model: its means over the folds, the main one with its 95% interval."""
    metrics = [name for name in metrics_of(results) if name in SHARES]
    summary = rr.summarize(results)
    table = summary.pivot_table("mean", "model", "metric", sort=False).reindex(columns=metrics)
    main = summary[summary["metric"] == metrics[0]].set_index("model").dropna()
    intervals = {name: f"{row.low:.3f} to {row.high:.3f}" for name, row in main.iterrows()}
    table.insert(1, "95% interval", pd.Series(intervals, dtype=object))
    return table.sort_values(metrics[0], ascending=False).rename(columns=METRIC_NAMES).reset_index()


def report(model: rr.Recommender, user: str | None, n: int, path: Path | None) -> None:
    from rulerec.viz.report import report_html  # noqa: PLC0415 (only this command waits for pyvis and Plotly)

    user_id = inputs.user_or_starter(model.ratings, user)
    page = report_html(model, user_id, n=n).encode()
    named, path = path is not None, path or Path("report.html")
    if path.exists() and not named:
        raise rr.SettingError(f"{path} exists already. Name the file with --output, which may replace it.")
    write_bytes(page, path)
    terminal.note(f"Wrote the report for {user_name(user_id)} to {path}.")


def _is_readable(out: Output) -> bool:
    return out.output is None and out.format in (None, "table")


def _emit(
    frames: Iterable[pd.DataFrame],
    out: Output,
    readable: Callable[[pd.DataFrame], pd.DataFrame],
    whole: bool = True,
) -> None:
    """All columns for a program, or the `readable` ones for a person."""
    if out.output:
        rr.write_table(frames, out.output, out.format)
        terminal.note(f"Wrote {out.output}.")
    elif out.format in ("csv", "json"):
        stream_table(frames, sys.stdout.buffer, out.format)
    else:
        terminal.print_table(map(readable, frames), whole=whole)


def _in_words(frame: pd.DataFrame, ratings: rr.Ratings) -> pd.DataFrame:
    worded = {
        name: column.map(ratings.join_labels) for name, column in frame.items() if holds_itemsets(column)
    }
    return frame.assign(**worded).rename(columns=_READABLE)
