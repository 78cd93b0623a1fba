"""Figures of evaluation results. Each takes the table of `rr.summarize`, and a color for each model."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.summary import SHARES
from rulerec.viz.theme import layout, plotly_text, tint

SETTING_TITLES = {
    "density": "Share of the ratings kept (density)",
    "n_learn": "People to learn rules from (k-learn)",
    "n_predict": "People whose rules are consulted (k-predict)",
    "least_support": "Least share behind a rule (LS)",
}
# Lines differ by more than color.
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross")


def bars(summary: pd.DataFrame, metric: str, colors: Mapping[str, str]) -> go.Figure:
    """A bar for each model, best first, with its interval."""
    rows = summary[summary["metric"] == metric].sort_values("mean", ascending=False, kind="stable")
    names, ends = [plotly_text(name) for name in rows["model"]], rows["high"].fillna(rows["mean"])
    bar = go.Bar(
        x=rows["mean"],
        y=names,
        orientation="h",
        marker_color=[tint(colors[name], 0.45) for name in rows["model"]],
        marker_line={"color": [colors[name] for name in rows["model"]], "width": 1.5},
        error_x={
            "array": rows["high"] - rows["mean"],
            "arrayminus": rows["mean"] - rows["low"],
            "color": "#7d879a",
        },
        customdata=rows[["low", "high"]],
        hovertemplate="%{y}: %{x:.3f}<br>95% interval %{customdata[0]:.3f} to %{customdata[1]:.3f}<extra></extra>",
    )
    figures = go.Scatter(
        x=ends,
        y=names,
        mode="text",
        text=[f"  {mean:.3f}" for mean in rows["mean"]],
        textposition="middle right",
        hoverinfo="skip",
    )
    return go.Figure(
        [bar, figures],
        layout(
            70 + 34 * len(rows),
            showlegend=False,
            bargap=0.3,
            xaxis={"title": METRIC_NAMES[metric], "range": [0, 1.28 * ends.max() or 1], "fixedrange": True},
            yaxis={
                "type": "category",
                "range": [len(rows) - 0.5, -0.5],
                "fixedrange": True,
                "tickfont_size": 15,
            },
        ),
    )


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
            y=rows["mean"],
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
