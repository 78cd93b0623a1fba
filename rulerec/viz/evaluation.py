"""Figures of evaluation results. Each takes the table of `rr.summarize`, and a color for each model."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.summary import SHARES
from rulerec.viz.fragments import Bar, macros
from rulerec.viz.theme import layout, plotly_text, tint

SETTING_TITLES = {
    "density": "Share of the ratings kept (density)",
    "n_learn": "Neighbors to learn from (k-learn)",
    "n_predict": "Neighbors to consult (k-predict)",
    "least_support": "Least share behind a rule (LS)",
}
# Lines differ by more than color.
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross")


def bars(summary: pd.DataFrame, metric: str, colors: Mapping[str, str]) -> str:
    """A bar for each model, best first, with its interval."""
    rows = summary[summary["metric"] == metric].sort_values("mean", ascending=False, kind="stable")
    longest = rows["high"].fillna(rows["mean"]).max() or 1
    drawn = []
    for name, mean, low, high in rows[["model", "mean", "low", "high"]].dropna(subset="mean").to_numpy():
        bar = Bar(name, f"{mean:.3f}", mean / longest, tint(colors[name], 0.65))
        if high > low:
            interval = max(low, 0) / longest, high / longest
            bar = bar._replace(interval=interval, tip=f"95% interval {low:.3f} to {high:.3f}")
        drawn.append(bar)
    return macros.bars(drawn)


def lines(
    summary: pd.DataFrame, setting: str, metric: str, colors: Mapping[str, str], *, small: bool = False
) -> go.Figure:
    """A line for each model along a sweep, in the band of its interval. Sizes and times get a log axis."""
    is_share, traces = metric in SHARES, []
    for name, rows in summary[summary["metric"] == metric].groupby("model", sort=False):
        label, color = plotly_text(str(name)), colors[str(name)]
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
            marker={"symbol": _SYMBOLS[list(colors).index(str(name)) % len(_SYMBOLS)], "size": 8},
            hovertemplate="%{y:.3f}" if is_share else "%{y:,.3r}",
        )
        traces.append(line)
    ticks = {"tickvals": summary[setting].unique(), "tickformat": "d" if setting.startswith("n_") else ".0%"}
    scale = {} if is_share else {"type": "log", "dtick": 1, "tickformat": ",~r"}
    return go.Figure(
        traces,
        layout(
            230 if small else 340,
            showlegend=not small,
            hovermode="x unified",
            xaxis={"title": SETTING_TITLES[setting], "fixedrange": True, **ticks},
            yaxis={"title": METRIC_NAMES[metric], "fixedrange": True, **scale},
        ),
    )
