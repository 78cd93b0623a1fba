"""Pictures of one score."""

import pandas as pd
import plotly.graph_objects as go

from rulerec.explain.explanation import Explanation
from rulerec.viz.fragments import Bar, largest_parts, macros
from rulerec.viz.theme import GREEN, KIND_COLORS, ORANGE, RED, layout, plotly_text, shorten, tint

_BARS, _SOURCES, _RULES = 8, 8, 8


def share_bars(view: pd.DataFrame, name: str) -> str:
    parts = largest_parts(view, name, _BARS)
    longest = max(abs(value) for _, value, _ in parts) or 1
    return macros.bars(
        [Bar(shorten(text, 56), f"{value:+.3g}", abs(value) / longest, color) for text, value, color in parts]
    )


def flow(why: Explanation) -> go.Figure:
    """From likes and popularity, through the rules, to the item. A band is as wide as its term is large."""
    flows = why.flows()
    flows["size"] = flows["contribution"].abs()
    flows["against"] = flows["contribution"] < 0
    likes = flows["kind"] == "item"
    flows.loc[likes, "source"] = _with_rest(flows[likes], "source", _SOURCES, "Other likes")
    flows["rule"] = _with_rest(flows, "rule", _RULES, "Other rules")
    kinds = flows.groupby("source")["kind"].first()
    sources, rules = (
        list(flows.groupby(part)["size"].sum().sort_values(ascending=False).index)
        for part in ("source", "rule")
    )
    places = {("source", name): place for place, name in enumerate(sources)}
    places |= {("rule", name): len(sources) + place for place, name in enumerate(rules)}

    bands = []
    for (source, rule, against), size in flows.groupby(["source", "rule", "against"])["size"].sum().items():
        color = RED if against else KIND_COLORS[kinds[source]]
        bands.append((places["source", source], places["rule", rule], size, tint(color, 0.35)))
    for (rule, against), size in flows.groupby(["rule", "against"])["size"].sum().items():
        bands.append((places["rule", rule], len(places), size, tint(RED if against else ORANGE, 0.3)))
    names = [*sources, *rules, why.title]
    start, end, value, color = zip(*bands, strict=True)
    sankey = go.Sankey(
        node={
            "label": [plotly_text(shorten(name, 36)) for name in names],
            "customdata": [plotly_text(name) for name in names],
            "color": [*(KIND_COLORS[kinds[source]] for source in sources), *[GREEN] * len(rules), ORANGE],
            "hovertemplate": "%{customdata}<extra></extra>",
            "pad": 18,
            "line": {"width": 0},
        },
        link={
            "source": start,
            "target": end,
            "value": value,
            "color": color,
            "hovertemplate": "%{value:.3f}<extra></extra>",
        },
        textfont={"size": 14, "shadow": "none"},
    )
    return go.Figure(sankey, layout(430))


def _with_rest(flows: pd.DataFrame, column: str, most: int, rest: str) -> pd.Series:
    kept = flows.groupby(column)["size"].sum().nlargest(most).index
    return flows[column].where(flows[column].isin(kept), rest)
