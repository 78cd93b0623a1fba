"""One printable page for someone who was not in the room. It names no customer."""

from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core import wording
from rulerec.core.parallel import Progress, as_progress
from rulerec.core.wording import money_text
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.data.times import are_dates
from rulerec.discover.bundles import MOSTLY, bundles
from rulerec.evaluation.result import Evaluation, day_in_words
from rulerec.mining.rule_counts import SOLID
from rulerec.models import registry
from rulerec.models.base import Recommender
from rulerec.models.capabilities import lists_only_repeats
from rulerec.models.visitors import offer
from rulerec.viz import evaluation as figures
from rulerec.viz.fragments import TEMPLATES
from rulerec.viz.handouts.summary_examples import ITEMS_SHOWN, read_lists
from rulerec.viz.items.item_map import static_map
from rulerec.viz.theme import STYLE

_BUNDLES = 5


class _Example(NamedTuple):
    """Someone's list, under a letter in place of their id."""

    name: str
    taste: str
    shelves: dict[str, list[tuple[str, str]]]  # by its title, each item's label and the reason for their eyes


def summary_html(
    model: Recommender, evaluation: Evaluation, name: str, progress: Progress | None = None
) -> str:
    """A page without scripts: what to do and why, the evidence, example lists, bundles, the map and caveats.

    `model` is the evaluation's method, fitted on all the data. Its lists are shown as they were judged: under the
    same business rules, and with repeats or without. `name` is what to call the data.
    """
    ratings = model.ratings
    rules = (
        next(iter(evaluation.models.values())).business_rules if evaluation.models else model.business_rules
    )
    repeats = evaluation.repeats or lists_only_repeats(model)
    model = model.with_rules(rules).with_repeats(repeats).with_fallback()
    method = registry.method_of(model)
    lists = read_lists(model, as_progress(progress))
    return TEMPLATES.get_template("handouts/summary.html").render(
        title=f"Recommendations from {name}",
        style=STYLE,
        # Only what the method is. How well it does is for the evaluation to say.
        about_method=method.description.partition(". ")[0].rstrip(".") if method else "",
        words=ratings.words,
        period=_period(ratings),
        figures=_figures(ratings),
        evaluation=evaluation,
        bars=figures.score_bars(evaluation) if evaluation.scores else "",
        dates=figures.parts.dates(evaluation.leads) if len(evaluation.leads) > 1 else "",
        lists=lists,
        examples=[
            _example(model, user, letter)
            for user, letter in zip(lists.examples, ascii_uppercase, strict=False)
        ],
        bundles=_best_bundles(ratings),
        unit=_unit(ratings),
        map=static_map(ratings.by_order() if ratings.has_orders else ratings),
        caveats=_caveats(model),
    )


def _unit(ratings: Ratings) -> str:
    """What the bundles and the map count."""
    return "orders" if ratings.has_orders else ratings.words.users


def _period(ratings: Ratings) -> str:
    """The first and the last day of the data, or nothing."""
    if ratings.time_span is None or not are_dates(*ratings.time_span):
        return ""
    days = [pd.Timestamp(seconds, unit="s") for seconds in (ratings.time_span[0], ratings.now - 1)]
    return " to ".join(map(day_in_words, days))


def _figures(ratings: Ratings) -> dict[str, str]:
    """What the data holds: a number for each thing that it has."""
    words = ratings.words
    figures = {words.users: f"{ratings.n_users:,}", words.items: f"{ratings.n_items:,}"}
    if ratings.has_orders:
        figures["orders"] = f"{ratings.by_order().n_users:,}"
    elif ratings.kind != "likes":
        figures["ratings"] = f"{ratings.n_ratings:,}"
    else:
        figures[f"{words.likes} per {words.user}"] = f"{ratings.n_ratings / ratings.n_users:,.1f}"
    spend = ratings.rows.spend
    if spend is not None:
        figures["in net sales"] = money_text(float(spend.sum()), ratings.currency)
    return figures


def _example(model: Recommender, user: int, letter: str) -> _Example:
    ratings = model.ratings
    profile = ratings.profile_at(user)
    shelves = {
        shelf.title: [
            (ratings.labels[why.item], why.customer_reason) for why in shelf.explanations[:ITEMS_SHOWN]
        ]
        for shelf in offer(model, profile).shelves
    }
    return _Example(
        f"{ratings.words.user.capitalize()} {letter}", Tastes.of(ratings).portrait(profile).summary, shelves
    )


def _best_bundles(ratings: Ratings) -> list[dict[Any, Any]]:
    """The best solid bundles that are not mostly one customer's."""
    if ratings.has_users and not ratings.has_orders:
        return []
    found = bundles(ratings)
    best = found[(found["verdict"] == SOLID) & (found["top_buyer_share"] <= MOSTLY)].head(_BUNDLES)
    if "revenue" in best:
        best = best.assign(money=[money_text(amount, ratings.currency) for amount in best["revenue"]])
    return best.to_dict("records")


def _caveats(model: Recommender) -> list[str]:
    """What a reader should know before acting on the page."""
    ratings, words = model.ratings, model.ratings.words
    caveats = [f"That two {words.items} go together does not mean that one causes the other."]
    if ratings.kind != "likes":
        caveats.append(ratings.like_rule)
    if ratings.has_prices:
        unit = "" if ratings.currency else ", in the file’s own unit"
        caveats.append(f"Money is quantity times price{unit}. It is turnover, not profit.")
    common_first = np.argsort(-ratings.like_counts, kind="stable")
    fees = ratings.labels[common_first[ratings.fees[common_first]]].tolist()
    if fees:
        caveats.append(
            f"Lines that are not products are on no list, but count in the totals: {wording.listing(fees, 3)}."
        )
    if model.business_rules:
        rules = " ".join(rule.describe(ratings) for rule in model.business_rules)
        caveats.append(f"Business rules shape the lists. {rules}")
    caveats.append(f"The method knows nothing of stock, margins, or {words.items} that nobody has yet.")
    return caveats
