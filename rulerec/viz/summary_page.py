"""One printable page for someone who was not in the room. It names no customer."""

from string import ascii_uppercase
from typing import Any, NamedTuple

import pandas as pd

from rulerec.core.parallel import Progress
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Portrait, Tastes
from rulerec.data.words import money_text
from rulerec.discover.bundles import bundles
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.models import capabilities, registry
from rulerec.models.base import Recommender
from rulerec.models.visitors import offer
from rulerec.viz.fragments import TEMPLATES
from rulerec.viz.summary_findings import find_out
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
    return TEMPLATES.get_template("summary.html").render(
        title=f"Recommendations from {name}",
        style=STYLE,
        name=name,
        method=title,
        about_method=method.description if method else "",
        words=ratings.words,
        period=_period(ratings),
        figures=_figures(ratings),
        findings=findings,
        examples=_examples(model),
        bundles=_best_bundles(ratings),
        unit=_unit(ratings),
        map="",
        caveats=[*findings.caveats, *_caveats(model)],
    )


def _unit(ratings: Ratings) -> str:
    """What the bundles and the map count."""
    return "orders" if ratings.has_orders else ratings.words.users


def _period(ratings: Ratings) -> str:
    """The first and the last day of the data, or nothing."""
    if ratings.time_span is None:
        return ""
    days = [pd.Timestamp(seconds, unit="s") for seconds in ratings.time_span]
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
    if ratings.has_prices:
        figures["in sales, less returns"] = money_text(float(ratings.rows.spend.sum()), ratings.currency)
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


def _best_bundles(ratings: Ratings) -> list[dict[str, Any]]:
    """The best real bundles that have no item in common, since five mixes of three teacups are one finding."""
    if ratings.has_users and not ratings.has_orders:
        return []
    found = bundles(ratings)
    best: list[dict[str, Any]] = []
    for bundle in found[found["p_adjusted"] <= SIGNIFICANCE].to_dict("records"):
        if all(bundle["items"].isdisjoint(other["items"]) for other in best):
            if "revenue" in bundle:
                bundle["money"] = money_text(bundle["revenue"], ratings.currency)
            best.append(bundle)
    return best[:_BUNDLES]


def _caveats(model: Recommender) -> list[str]:
    """What a reader should know before acting on the page."""
    ratings, words = model.ratings, model.ratings.words
    caveats = [
        f"A rule says that two {words.items} go together, not that one causes the other. "
        f"Large {_unit(ratings) if ratings.has_orders else 'histories' if ratings.has_users else words.users} "
        "make anything go with anything."
    ]
    if ratings.kind != "likes":
        caveats.append(ratings.like_rule)
    if ratings.has_prices:
        unit = "" if ratings.currency else ", in the file’s own unit"
        caveats.append(f"Money is quantity times price{unit}. It is turnover, not profit.")
    if model.business_rules:
        caveats.append("These business rules shape the lists: " + "; ".join(map(str, model.business_rules)))
    if capabilities.has_rules(model):
        caveats.append(f"A new {words.item} is not listed until some {words.users} have it.")
    return caveats
