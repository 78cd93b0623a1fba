"""One self-contained HTML file on one user. Of other users it holds only the ids and counts that it shows."""

from dataclasses import fields

from rulerec.core.errors import BudgetError
from rulerec.data.ratings import Profile
from rulerec.data.taste import Tastes, user_name
from rulerec.explain.explanation import Explanation
from rulerec.learn.glossary import GLOSSARY
from rulerec.mining.excerpt import Excerpt
from rulerec.models.base import NeighborRecommender, Recommender, Who
from rulerec.models.rule_models import RuleRecommender
from rulerec.models.visitors import offer
from rulerec.viz import fragments
from rulerec.viz.efig import efig_graph
from rulerec.viz.network import Graph, script
from rulerec.viz.theme import STYLE

_PARTS, _NEIGHBORS, _NODES = 3, 10, 16


def report_html(model: Recommender, who: Who, n: int = 10) -> str:
    """The profile, the list with its reasons, the neighbors, the EFIG and the settings."""
    profile = model.profile(who)
    portrait = Tastes.of(model.ratings).portrait(profile, n_favorites=10)
    title = f"Recommended for {'you' if profile.user is None else portrait.name}"
    listed = offer(model, profile, n)
    explanations = [listed.model.explain(profile, item_id) for item_id in listed.items["item_id"]]
    cards, legend = fragments.cards(explanations)
    neighbors = (
        list(model.neighbors(profile).itertuples(index=False))
        if isinstance(model, NeighborRecommender)
        else []
    )
    graph, about_graph = _efig(model, profile, explanations if listed.personal else [])
    return fragments.TEMPLATES.get_template("report.html").render(
        title=title,
        style=STYLE,
        script=script() if graph else "",
        person=fragments.macros.person(title, portrait),
        note=listed.note,
        legend=legend,
        entries=[(card, _parts(why), why.score) for card, why in zip(cards, explanations, strict=True)],
        neighbors=[(user_name(user_id), *rest) for user_id, *rest in neighbors[:_NEIGHBORS]],
        n_neighbors=len(neighbors),
        graph=graph,
        about_graph=about_graph,
        settings=_settings(model, profile),
    )


def _parts(why: Explanation) -> list[tuple[str, float]]:
    return [(name, value) for name, value, _ in fragments.largest_parts(why.by_item(), "source", _PARTS)]


def _efig(model: Recommender, profile: Profile, explanations: list[Explanation]) -> tuple[Graph | None, str]:
    """The rule set that gives most to the first item, around the rule that gives it."""
    if not isinstance(model, RuleRecommender):
        return None, "This method mines no itemsets, so it has no EFIG."
    terms = ((why, row) for why in explanations for row in why.rows if row.kind != "business")
    why, row = next(terms, (None, None))
    if why is None or row is None:
        return None, "No rule fires for this user."
    try:
        whole = model.itemsets(row.user_id if row.scope == "neighbor" else profile).graph
    except BudgetError as error:
        return None, str(error)
    seen = model.ratings.item_ids[profile.seen]
    excerpt = Excerpt.choose(whole, profile.likes, seen, _NODES, rule=(row.antecedents, why.item_id))
    return efig_graph(
        excerpt, model.ratings
    ), f"What people like together, in the rule set that adds most to {why.title}."


def _settings(model: Recommender, profile: Profile) -> dict[str, object]:
    ratings = model.ratings
    settings: dict[str, object] = {
        "Data": f"{ratings.n_users:,} users, {ratings.n_items:,} items, {ratings.n_ratings:,} ratings",
        "Likes": ratings.like_rule,
        "Method": type(model).__name__,
    }
    values = {field.name: getattr(model, field.name) for field in fields(model) if field.repr}
    if policy := values.get("policy"):
        values |= {"policy": type(policy).__name__} | vars(policy)
    if values.get("similarity") != "corated":
        values.pop("min_overlap", None)
    for name, value in values.items():
        named = f"{GLOSSARY[name].name} ({name})" if name in GLOSSARY else name
        settings[named] = getattr(model, f"{name}_", "no limit") if value is None else value
    if model.business_rules:
        settings["Business rules"] = ", ".join(rule.name for rule in model.business_rules)
    if profile.edited:
        settings["Profile"] = (
            "Picked by a visitor." if profile.user is None else "Edited for a what-if; not as in the data."
        )
    return settings
