"""One printable page for someone who was not in the room. It names no customer."""

from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core import wording
from rulerec.core.parallel import Progress
from rulerec.core.wording import money_text
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Portrait, Tastes
from rulerec.data.times import are_dates
from rulerec.discover.bundles import MOSTLY, bundles
from rulerec.discover.chance import lift_from_sizes
from rulerec.importing.items import are_not_products
from rulerec.mining.rule_set import Transactions
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.models import registry
from rulerec.models.base import Recommender
from rulerec.models.visitors import offer
from rulerec.viz.fragments import TEMPLATES
from rulerec.viz.handouts.summary_findings import find_out
from rulerec.viz.items.item_map import static_map
from rulerec.viz.theme import STYLE

_EXAMPLES = 3
_ITEMS_PER_EXAMPLE = 3
_BUNDLES = 5


class _Example(NamedTuple):
    """Someone's list, under a letter in place of their id."""

    name: str
    portrait: Portrait
    entries: list[dict[str, Any]]


def summary_html(
    model: Recommender,
    name: str,
    *,
    results: pd.DataFrame | None = None,
    sample: str | None = None,
    progress: Progress | None = None,
) -> str:
    """What the data holds, how the model fares against simple lists, example lists, bundles, the map, and caveats.

    Parameters
    ----------
    model : Recommender
        A fitted model. Copies of it are fitted on earlier data for the verdict.
    name : str
        What to call the data.
    results : DataFrame, optional
        A backtest that has been run already. By default, one is run, or a random split where none can be.
    sample : str, optional
        The name of the sample that the data is, whose backtest may be stored.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    str
        A web page without scripts, which opens offline and prints on the two sides of a sheet.
    """
    ratings = model.ratings
    method = registry.method_of(model)
    title = method.title if method else type(model).__name__
    findings = find_out(model, title, results, sample, progress)
    return TEMPLATES.get_template("handouts/summary.html").render(
        title=f"Recommendations from {name}",
        style=STYLE,
        method=title,
        # Only what the method is. How well it does is for the findings to say.
        about_method=method.description.partition(". ")[0].rstrip(".") if method else "",
        words=ratings.words,
        period=_period(ratings),
        figures=_figures(ratings),
        findings=findings,
        examples=_examples(model),
        bundles=_best_bundles(ratings),
        unit=_unit(ratings),
        map=static_map(ratings.by_order() if ratings.has_orders else ratings),
        caveats=_caveats(model, sample),
    )


def _unit(ratings: Ratings) -> str:
    """What the bundles and the map count."""
    return "orders" if ratings.has_orders else ratings.words.users


def _period(ratings: Ratings) -> str:
    """The first and the last day of the data, or nothing."""
    if ratings.time_span is None or not are_dates(*ratings.time_span):
        return ""
    days = [pd.Timestamp(seconds, unit="s") for seconds in (ratings.time_span[0], ratings.now - 1)]
    return " to ".join(f"{day.day} {day:%B %Y}" for day in days)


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


def _examples(model: Recommender) -> list[_Example]:
    """The first items for a few people with clear and different tastes."""
    ratings = model.ratings
    tastes = Tastes.of(ratings)
    examples = []
    for letter, user in zip(ascii_uppercase, tastes.starters[:_EXAMPLES], strict=False):
        profile = ratings.profile_at(user)
        listed = offer(model, profile, _ITEMS_PER_EXAMPLE, reasons=True).items
        name = f"{ratings.words.user.capitalize()} {letter}"
        examples.append(_Example(name, tastes.portrait(profile), listed.to_dict("records")))
    return examples


def _best_bundles(ratings: Ratings) -> list[dict[Any, Any]]:
    """The best real bundles that neither large orders nor one customer explain."""
    if ratings.has_users and not ratings.has_orders:
        return []
    found = bundles(ratings)
    usual_lift = lift_from_sizes(Transactions.of_likes(ratings.by_order()))
    is_real = (found["p_adjusted"] <= SIGNIFICANCE) & (found["lift"] > usual_lift)
    best = found[is_real & (found["top_buyer_share"] <= MOSTLY)].head(_BUNDLES)
    if "revenue" in best:
        best = best.assign(money=[money_text(amount, ratings.currency) for amount in best["revenue"]])
    return best.to_dict("records")


def _caveats(model: Recommender, sample: str | None) -> list[str]:
    """What a reader should know before acting on the page."""
    ratings, words = model.ratings, model.ratings.words
    caveats = [
        "To learn what the lists add, show them to some people and not to others, and compare.",
        f"That two {words.items} go together does not mean that one causes the other: "
        f"{words.users} with many {words.items} make anything go with anything.",
    ]
    method = registry.method_of(model)
    if method and model.settings != method.default(ratings, sample).settings:
        caveats.append(
            "The settings are not the defaults. If they were tuned on this data, that flatters the result."
        )
    if ratings.kind != "likes":
        caveats.append(ratings.like_rule)
    if ratings.has_prices:
        unit = "" if ratings.currency else ", in the file’s own unit"
        caveats.append(f"Money is quantity times price{unit}. It is turnover, not profit.")
    common_first = ratings.items["title"].iloc[np.argsort(-ratings.like_counts, kind="stable")]
    not_products = common_first[are_not_products(common_first)].unique().tolist()
    if not_products:
        caveats.append(
            f"Lines that are probably not products are counted too: {wording.listing(not_products, 3)}."
        )
    if model.business_rules:
        rules = " ".join(rule.describe(ratings) for rule in model.business_rules)
        caveats.append(f"Business rules shape the lists. {rules}")
    caveats.append(f"The method knows nothing of stock, margins, or {words.items} that nobody has yet.")
    return caveats
