"""One printable page for someone who was not in the room. It names no customer."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core import wording
from rulerec.core.parallel import Progress, as_progress
from rulerec.core.wording import money_text
from rulerec.data.folds import sample_users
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
from rulerec.viz.items.item_map import static_map
from rulerec.viz.theme import STYLE

_BUNDLES = 5
_EXAMPLES = 3
_ITEMS_SHOWN = 4  # of each shelf
_LISTS_READ = 500
_ENOUGH_LIKES = 3  # for an example; with fewer, a list is a first guess


def summary_html(
    model: Recommender, evaluation: Evaluation, name: str, progress: Progress | None = None
) -> str:
    """A page without scripts: what to do and why, the evidence, example lists, bundles, the map and caveats.

    `model` is the evaluation's method, fitted on all the data. Its lists are shown as they were judged: under the
    same business rules, and with repeats or without. `name` is what to call the data.
    """
    ratings = model.ratings
    rules = next(iter(evaluation.models.values())).business_rules
    repeats = evaluation.repeats or lists_only_repeats(model)
    model = model.with_rules(rules).with_repeats(repeats).with_fallback()
    method = registry.method_of(model)
    sampled = sample_users(np.arange(ratings.n_users), _LISTS_READ).tolist()
    lists = _lists(model, [*Tastes.of(ratings).starters, *sampled], as_progress(progress))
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
        commonest=_commonest([lists[user] for user in sampled], ratings),
        examples=[_example(model, user) for user in _most_different(lists, ratings)],
        bundles=_best_bundles(ratings),
        unit="orders" if ratings.has_orders else ratings.words.users,  # what the bundles and the map count
        map=static_map(ratings.by_order() if ratings.has_orders else ratings),
        caveats=_caveats(model),
    )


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


def _lists(model: Recommender, users: list[int], progress: Progress) -> dict[int, list[int]]:
    """By user, the items on show."""
    lists = {}
    for done, user in enumerate(users):
        progress(done, len(users))
        lists[user] = list(offer(model, model.ratings.profile_at(user)).ranks)
    return lists


def _commonest(lists: list[list[int]], ratings: Ratings) -> str:
    """A sentence on the item that is on most of the lists."""
    counts = Counter(item for items in lists for item in items)
    if not counts:
        return ""
    ((item, count),) = counts.most_common(1)
    label, words = wording.title(ratings.labels[item]), ratings.words
    share = f"{wording.percent(count, len(lists))} of the lists"
    if len(lists) < ratings.n_users:
        share += f", in a sample of {words.count_users(len(lists))}"
    if count > len(lists) / 2:
        return f"One {words.item} is on most lists: {label}, on {share}."
    return f"No {words.item} is on most lists. The commonest is {label}, on {share}."


def _most_different(lists: dict[int, list[int]], ratings: Ratings) -> list[int]:
    """Each next user is the first who has most items that are not on show yet. Half of theirs must be."""
    tops = {user: set(items[:_ITEMS_SHOWN]) for user, items in lists.items() if items}
    n_likes = np.diff(ratings.likes.indptr)
    tops = {user: items for user, items in tops.items() if n_likes[user] >= _ENOUGH_LIKES} or tops
    chosen: list[int] = []
    on_show: set[int] = set()
    while tops and len(chosen) < _EXAMPLES:
        user = max(tops, key=lambda user: len(tops[user] - on_show))
        if len(tops[user] - on_show) <= len(tops[user]) / 2:
            break
        chosen.append(user)
        on_show |= tops[user]
    return chosen


def _example(model: Recommender, user: int) -> dict[str, Any]:
    """Someone's taste and, by each shelf's title, its first items with the reason for their eyes."""
    profile = model.ratings.profile_at(user)
    shelves = {
        shelf.title: [(why.label, why.customer_reason) for why in shelf.explanations[:_ITEMS_SHOWN]]
        for shelf in offer(model, profile).shelves
    }
    return {"taste": Tastes.of(model.ratings).portrait(profile).summary, "shelves": shelves}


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
