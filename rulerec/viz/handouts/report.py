"""One self-contained HTML file on one user. It names no other user, since ids are often e-mail addresses."""

from dataclasses import fields
from typing import Any

from rulerec.core.errors import BudgetError
from rulerec.data.profile import Profile
from rulerec.data.taste import Tastes
from rulerec.explain.changes import what_if_note
from rulerec.explain.terms import CountedRule
from rulerec.learn.glossary import GLOSSARY
from rulerec.models import capabilities, registry
from rulerec.models.base import Recommender, Who
from rulerec.models.business import effects
from rulerec.models.nrr.rule_models import NRR
from rulerec.models.offer import Offer
from rulerec.models.visitors import offer
from rulerec.viz import fragments
from rulerec.viz.efig import path_graph
from rulerec.viz.network import Graph, script
from rulerec.viz.recommendations import cards, overview
from rulerec.viz.theme import STYLE

# How many of each are shown.
_FAVORITES = 10
_NEIGHBORS = 10
_NODES = 16


def report_html(model: Recommender, who: Who, n: int = 10) -> str:
    """The list that someone sees, with its reasons, the neighbors, the itemset graph and the settings."""
    profile = model.profile(who)
    portrait = Tastes.of(model.ratings).portrait(profile, _FAVORITES)
    name = "you" if profile.user is None else portrait.name
    is_edited = profile.user is not None and profile.edited  # a visitor's picks are shown as their favorites
    shown = offer(model, profile, n)
    shelves, legend = cards.of_shelves(shown, {})
    neighbors = _neighbors(model, profile) if shown.personal else []
    graph, about_graph = _itemset_graph(shown)
    return fragments.TEMPLATES.get_template("handouts/report.html").render(
        title=f"Recommended for {name}",
        style=STYLE,
        script=script() if graph else "",
        words=model.ratings.words,
        person=fragments.macros.person(f"Recommended for {name}", portrait),
        note=shown.note,
        what_if=what_if_note(model.ratings.profile(profile.user_id), profile) if is_edited else "",
        effects=[(effect.rule.describe(model.ratings), effect.sentence) for effect in effects.on_list(shown)],
        picture=overview.overview(shown, name, {}, interactive=False) if shown.personal else "",
        drivers=model.describe_drivers(),
        legend=legend,
        shelves=shelves,
        sources=cards.sources,
        neighbors=neighbors[:_NEIGHBORS],
        n_neighbors=len(neighbors),
        graph=graph,
        about_graph=about_graph,
        settings=_settings(model),
    )


def _neighbors(model: Recommender, profile: Profile) -> list[dict[str, Any]]:
    """Each neighbor's similarity and overlap, closest first, without their ids."""
    if not capabilities.has_neighbors(model):
        return []
    return model.neighbors(profile).drop(columns="user_id").to_dict("records")


def _itemset_graph(shown: Offer) -> tuple[Graph | None, str]:
    """The itemsets behind the first item that rules lead to, and a sentence on them or on why there are none."""
    model, profile = shown.model, shown.profile
    if not capabilities.has_itemsets(model):
        return None, "This method mines no itemsets, so it has no graph."
    rules = ((why, row) for why in shown.explanations for row in why.rows if isinstance(row, CountedRule))
    why, best = next(rules, (None, None))
    if why is None or best is None or not shown.personal:
        return None, "No rule leads to this list."
    # Where the method has no rule sets, the graph is that of the person's own neighbors, as on the EFIG page.
    miner = model if capabilities.has_rule_sets(model) else NRR().fit(model.ratings)
    try:
        rule_set = miner.rule_set(best.user_id if best.scope == "neighbor" else profile)
        graph = path_graph(rule_set, miner.max_length, why, _NODES)
    except BudgetError as error:
        return None, str(error)
    return (
        graph,
        f"The itemset graph (EFIG) around {why.label}: sets of items, and how many have all of a set.",
    )


def _settings(model: Recommender) -> dict[str, object]:
    """What it takes to get this list again: the data, the method and each of its settings."""
    ratings, words = model.ratings, model.ratings.words
    described: dict[str, object] = {
        "Data": f"{words.count_users(ratings.n_users)}, {words.count_items(ratings.n_items)}",
        "Likes": ratings.like_rule,
        "Method": registry.title_of(model),
    }
    values = model.settings.to_dict()
    values |= {name: value for name, value in model.chosen.items() if name in values and values[name] is None}
    if "policy" in values:
        policy = values["policy"]
        values["policy"] = type(policy).__name__
        values |= {field.name: getattr(policy, field.name) for field in fields(policy)}
    if values.get("similarity") != "corated":
        values.pop("min_overlap", None)
    return described | {_setting_label(name): _in_words(value) for name, value in values.items()}


def _setting_label(name: str) -> str:
    """A setting in plain words, and its name in code where that differs."""
    plain = GLOSSARY[name].name if name in GLOSSARY else name.replace("_", " ").capitalize()
    return plain if plain.lower() == name else f"{plain} ({name})"


def _in_words(value: object) -> str:
    """A setting's value as a reader would say it."""
    if isinstance(value, dict):
        return ", ".join(f"{name} {_in_words(each)}" for name, each in value.items()) or "none"
    if isinstance(value, float):
        return f"{value:g}"
    return "no limit" if value is None else str(value)
