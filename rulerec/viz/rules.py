"""Pictures of many rules. All but the scatter take a rule frame with the columns that `worded` adds."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from rulerec.data.ids import in_order
from rulerec.data.ratings import Profile, Ratings
from rulerec.viz.fragments import DIAMOND, key_style, macros
from rulerec.viz.network import LEVEL_LINE, Graph, box_height, in_columns, new_network, paint
from rulerec.viz.theme import BLUE, GRAY, GREEN, ORANGE, RED, layout, plotly_text, shorten, tint

# From faint to full, and not from light to dark, so that high values stand out in both themes.
_FAINTEST = 0.15
_SHADES = [[0, tint(GREEN, _FAINTEST)], [1, tint(GREEN, 1)]]
_FIGURES = {"confidence": ".0%", "support": ".0%", "lift": ".2f", "conviction": ".2f"}


def worded(rules: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """Adds `if`, `then` and `people`."""
    words = {
        "if": [ratings.join_labels(side) for side in rules["antecedents"]],
        "then": [ratings.join_labels(side) for side in rules["consequents"]],
        "people": [f"{a:,} of {b:,}" for a, b in zip(rules["count"], rules["antecedent_count"], strict=True)],
    }
    if "relation" in rules:
        pairs = zip(words["if"], rules["relation"], strict=True)
        words["if"] = [left if relation == "liked" else f"Rated: {left}" for left, relation in pairs]
    return rules.assign(**words)


def short_side(side: str, room: int) -> str:
    """A side of a rule in so many characters, with each of its titles still told apart."""
    titles = side.split(" + ")
    return (
        side
        if len(side) <= room
        else " + ".join(shorten(title, max(room // len(titles) - 2, 12)) for title in titles)
    )


def _sentences(rules: pd.DataFrame) -> list[str]:
    parts = zip(rules["if"], rules["then"], rules["people"], strict=True)
    return [f"If {left}\nthen {right}\n{people}" for left, right, people in parts]


def scatter(rules: pd.DataFrame, ratings: Ratings) -> tuple[go.Figure, str]:
    """Support against confidence, and a legend. Rules on one spot share a larger mark, shaded by their best lift."""
    spots = rules.sort_values("lift", ascending=False)
    spots["rules"] = spots.groupby(["count", "antecedent_count"])["lift"].transform("size")
    spots = worded(spots.drop_duplicates(["count", "antecedent_count"]), ratings)
    more = [
        f", lift {lift:.2f}" + (f"\nand {count - 1:,} more here" if count > 1 else "")
        for lift, count in zip(spots["lift"], spots["rules"], strict=True)
    ]
    marks = go.Scatter(
        x=spots["support"],
        y=spots["confidence"],
        mode="markers",
        marker={
            "size": 7 + 20 * np.sqrt((spots["rules"] - 1) / max(spots["rules"].max() - 1, 30)),
            "color": spots["lift"],
            "colorscale": _SHADES,
            "showscale": False,
            "line": {"width": 1, "color": tint(GREEN, 0.7)},
            "opacity": 1,
        },
        hovertext=[
            plotly_text(text + extra).replace("\n", "<br>")
            for text, extra in zip(_sentences(spots), more, strict=True)
        ],
        hoverinfo="text",
    )
    axes = {
        "xaxis": {"title": "Support: how many like both sides", "tickformat": ".1~%", "automargin": False},
        "yaxis": {"title": "Confidence: how often the rule holds", "tickformat": ".0%", "automargin": False},
    }
    # Plotly draws the whole chart again to fit a color bar or automatic margins.
    figure = go.Figure(marks, layout(380, margin={"l": 72, "r": 8, "t": 8, "b": 60}, **axes))
    ends = {spots["lift"].min(): _FAINTEST, spots["lift"].max(): 1.0}
    return figure, macros.legend(
        {f"Lift {lift:.2f}": key_style(GREEN, fill=fill, border="1px solid") for lift, fill in ends.items()}
    )


class _Cell(NamedTuple):
    figure: str
    color: str
    tip: str


def matrix(shown: pd.DataFrame, measure: str) -> str:
    """Left sides against right sides, each with the fullest first."""
    lefts, rights = (shown[side].value_counts().index for side in ("if", "then"))
    values = shown[measure].to_numpy()
    sizes = np.abs(values[np.isfinite(values)])
    low, high = (0.95 * sizes.min(), sizes.max()) if sizes.any() else (0, 1)
    shades = np.interp(np.abs(values), [low, high], [0.08, 0.6]).round(2)
    cells = {
        (left, right): _Cell(
            format(value, _FIGURES.get(measure, ".4f")).replace("inf", "∞"),
            tint(RED if value < 0 else GREEN, shade),
            tip,
        )
        for left, right, value, shade, tip in zip(
            shown["if"], shown["then"], values, shades, _sentences(shown), strict=True
        )
    }
    return macros.matrix(
        [(short_side(right, 30), right) for right in rights],
        [((short_side(left, 46), left), [cells.get((left, right)) for right in rights]) for left in lefts],
        f"The {measure} of rules, left sides against right sides",
    )


def rule_graph(rules: pd.DataFrame, profile: Profile) -> Graph:
    """Each rule is a node of its own, so that "a and b" is not mistaken for two rules."""
    ratings, network, liked = profile.ratings, new_network(), set(profile.likes)
    links: list[tuple[str, str]] = []
    items: dict[str, object] = {}
    for number, rule in enumerate(rules.itertuples()):
        (right,) = rule.consequents
        items |= {f"if {item}": item for item in in_order(rule.antecedents)} | {f"then {right}": right}
        links += [(f"if {item}", f"rule {number}") for item in in_order(rule.antecedents)]
        links.append((f"rule {number}", f"then {right}"))
    only_rated = (
        frozenset().union(*rules["antecedents"][rules["relation"] == "rated"]) if "relation" in rules else ()
    )
    rule_nodes = [f"rule {number}" for number in range(len(rules))]
    columns = [
        [n for n in items if n.startswith("if")],
        rule_nodes,
        [n for n in items if n.startswith("then")],
    ]
    places, height = in_columns(columns, links, dict.fromkeys([*items, *rule_nodes], box_height("")), 320)

    for node, item in items.items():
        color, mark = (BLUE, "✓ ") if item in liked else (ORANGE if node.startswith("then") else GRAY, "")
        style = {
            "color": paint(color, 0.2),
            "widthConstraint": {"minimum": 230},
            "title": ratings.label(item),
        }
        mark += "Rated: " if item in only_rated and node.startswith("if") else ""
        network.add_node(node, mark + shorten(ratings.label(item), 34), "box", **style, **places[node])
    for node, (_, rule) in zip(rule_nodes, rules.iterrows(), strict=True):
        fill = paint(RED if rule.get("weight", 0) < 0 else GREEN, 0.25)
        tip = f"If {rule['if']}\nthen {rule['then']}"
        network.add_node(node, rule["people"], "ellipse", color=fill, title=tip, **places[node])
    for source, target in links:
        network.add_edge(source, target, color=tint(GRAY, 0.7), smooth=LEVEL_LINE)
    keys = {
        "If they like": key_style(GRAY, fill=0.2, border="1px solid"),
        "One rule: it needs all its incoming items": key_style(
            GREEN, fill=0.25, border="1px solid", round_=True
        ),
        "Then they like": key_style(ORANGE, fill=0.2, border="1px solid"),
        "✓ You like it": key_style(BLUE, fill=0.2, border="1px solid"),
    }
    if "weight" in rules and (rules["weight"] < 0).any():
        keys["A rule that counts against"] = key_style(RED, fill=0.25, border="1px solid", round_=True)
    alt = f"The best {len(rules):,} rules. Each shows how many people bear it out."
    return Graph(network, int(max(height * 1.05 + 30, 200)), alt, keys)


def here_and_there(rules: pd.DataFrame, here: str, there: str) -> str:
    """Each rule's confidence where it was found, and among other people (`other_confidence`)."""
    names = [
        f"{short_side(left, 48)} → {shorten(right, 24)}"
        for left, right in zip(rules["if"], rules["then"], strict=True)
    ]
    rows = zip(names, _sentences(rules), rules["confidence"], rules["other_confidence"], strict=True)
    keys = {
        f"Confidence {here}": key_style(GREEN) + DIAMOND,
        f"Confidence {there}": key_style(GRAY, round_=True) + "width:.7rem;height:.7rem",
    }
    return macros.legend(keys) + macros.spans(rows, *keys.values())
