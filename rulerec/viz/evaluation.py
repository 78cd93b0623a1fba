"""Pictures of an evaluation's result. Each method has its own color."""

from itertools import cycle
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from rulerec.core.wording import money_text
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.result import Evaluation, day_in_words
from rulerec.evaluation.summary import SHARES
from rulerec.models import registry
from rulerec.viz.fragments import TEMPLATES, Bar, macros
from rulerec.viz.theme import GRAY, layout, plotly_text, tint

parts: Any = TEMPLATES.get_template("evaluation.html", globals={"day_in_words": day_in_words}).module

METRIC_TITLES = METRIC_NAMES | {"ndcg": "Accuracy (nDCG)"}
SETTING_TITLES = {
    "density": "Share of the data kept",
    "n_learn": "Neighbors to learn from",
    "n_predict": "Neighbors to consult",
    "least_support": "Least share behind a rule",
}
# Lines differ by more than color.
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross")


def score_bars(evaluation: Evaluation) -> str:
    """A bar for each method, best first, with its interval."""
    scores = evaluation.scores
    longest = max(max(score.value, score.high) for score in scores) or 1
    drawn = []
    for name, text, value, low, high in scores:
        interval = (low / longest, high / longest) if high > low else None
        drawn.append(Bar(name, text, value / longest, tint(_color(name), 0.65), interval))
    return macros.bars(drawn)


def revenue_bars(result: Evaluation) -> str:
    """What was spent on each method's lists, in the order of `score_bars`."""
    at_first_date = result.table.drop_duplicates("model").set_index("model")["revenue"]
    spent = {score.name: at_first_date[score.name] for score in result.scores}
    longest = max(*spent.values(), 0) or 1
    currency = result.ratings.currency
    return macros.bars(
        [
            Bar(name, money_text(amount, currency), max(amount, 0) / longest, tint(_color(name), 0.65))
            for name, amount in spent.items()
        ]
    )


def _color(title: str) -> str:
    return next((method.color for method in registry.METHODS.values() if method.title == title), GRAY)


def lines(summary: pd.DataFrame, setting: str, metric: str, *, small: bool = False) -> go.Figure:
    """A line for each model along a sweep, in the band of its interval. Sizes and times get a log axis."""
    is_share, traces = metric in SHARES, []
    symbols = dict(zip((method.title for method in registry.METHODS.values()), cycle(_SYMBOLS)))
    for name, rows in summary[summary["metric"] == metric].groupby("model", sort=False):
        label, color = plotly_text(str(name)), _color(str(name))
        if is_share:
            band = go.Scatter(
                x=[*rows[setting], *rows[setting][::-1]],
                y=[*rows["high"], *rows["low"][::-1]],
                mode="none",
                fill="toself",
                fillcolor=tint(color, 0.18),
                hoverinfo="skip",
                showlegend=False,
                legendgroup=label,
            )
            traces.append(band)
        line = go.Scatter(
            x=rows[setting],
            y=rows["mean"].where(is_share | (rows["mean"] > 0)),
            name=label,
            legendgroup=label,
            mode="lines+markers",
            line_color=color,
            marker={"symbol": symbols[str(name)], "size": 8},
            hovertemplate="%{y:.3f}" if is_share else "%{y:,.3r}",
        )
        traces.append(line)
    ticks = {"tickvals": summary[setting].unique(), "tickformat": "d" if setting.startswith("n_") else ".0%"}
    scale = {} if is_share else {"type": "log", "dtick": "D2", "tickformat": ",~r"}
    return go.Figure(
        traces,
        layout(
            230 if small else 340,
            showlegend=not small,
            hovermode="x unified",
            xaxis={"title": SETTING_TITLES[setting], "fixedrange": True, **ticks},
            yaxis={"title": METRIC_TITLES[metric], "fixedrange": True, **scale},
        ),
    )
