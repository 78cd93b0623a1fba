"""Figures of an evaluation, from the table of `rr.summarize`, and of a backtest. Colors go by model."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup

from rulerec.core.wording import money_text, percent
from rulerec.data.words import Words
from rulerec.evaluation.backtest_verdict import Verdict
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.summary import SHARES
from rulerec.viz.fragments import Bar, macros
from rulerec.viz.frames import records
from rulerec.viz.theme import GRAY, layout, plotly_text, tint

SETTING_TITLES = {
    "density": "Share of the data kept",
    "n_learn": "Neighbors to learn from",
    "n_predict": "Neighbors to consult",
    "least_support": "Least share behind a rule",
}
# Lines differ by more than color.
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "x", "cross")


def bars(summary: pd.DataFrame, metric: str, colors: Mapping[str, str]) -> str:
    """A bar for each model, best first, with its interval."""
    rows = summary[summary["metric"] == metric].sort_values("mean", ascending=False, kind="stable")
    longest = rows["high"].fillna(rows["mean"]).max() or 1
    drawn = []
    for name, mean, low, high in records(rows.dropna(subset="mean"), "model", "mean", "low", "high"):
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


def verdict_box(verdict: Verdict) -> str:
    """The verdict of a backtest, with its headline and its caveat set apart."""
    line = Markup('<p class="rr-text">{}</p>')
    lines = [verdict.people, verdict.money, f"{verdict.dates} {verdict.others}".strip()]
    box = Markup(
        '<div class="rr-notice" role="status"><p class="rr-subheading">{}</p>{}<p class="rr-text rr-muted">{}</p></div>'
    )
    return box.format(verdict.headline, Markup().join(map(line.format, filter(None, lines))), verdict.caveat)


def hit_bars(rows: pd.DataFrame, colors: Mapping[str, str]) -> str:
    """For one date of a backtest: how many users had a hit under each model, best first."""
    rows = rows.sort_values("hits", ascending=False, kind="stable")
    lows = (rows["hit_rate"] - rows["hit_rate_margin"].fillna(0)).clip(lower=0)
    highs = (rows["hit_rate"] + rows["hit_rate_margin"].fillna(0)).clip(upper=1)
    longest = highs.max() or 1
    drawn = []
    for name, hits, rate, low, high in zip(
        rows["model"], rows["hits"], rows["hit_rate"], lows, highs, strict=True
    ):
        interval = (low / longest, high / longest) if high > low else None
        tip = f"{percent(rate)}; 95% interval {percent(low)} to {percent(high)}"
        drawn.append(Bar(name, f"{hits:,}", rate / longest, tint(colors[name], 0.65), interval, tip))
    return macros.bars(drawn)


def revenue_bars(rows: pd.DataFrame, colors: Mapping[str, str], currency: str | None) -> str:
    """For one date of a backtest: what was spent on each model's lists, in the order of `hit_bars`."""
    rows = rows.sort_values("hits", ascending=False, kind="stable")
    longest = max(rows["revenue"].max(), 0) or 1
    return macros.bars(
        [
            Bar(name, money_text(spent, currency), max(spent, 0) / longest, tint(colors[name], 0.65))
            for name, spent in records(rows, "model", "revenue")
        ]
    )


def leads(rows: pd.DataFrame, color: str, words: Words) -> go.Figure:
    """One model's lead over its rival at each date of a backtest, with its interval."""
    rows = rows.sort_values("at")
    names = [
        f"{at:%Y-%m-%d}<br>against {plotly_text(str(rival))}" for at, rival in records(rows, "at", "rival")
    ]
    points = go.Scatter(
        x=rows["lead"],
        y=names,
        mode="markers+text",
        text=[f"{lead:+,.0f}".replace("-", "−") for lead in rows["lead"]],
        textposition="top center",
        marker={"color": color, "size": 11},
        error_x={"array": rows["lead_high"] - rows["lead"], "color": color, "thickness": 2},
        hoverinfo="skip",
        cliponaxis=False,
    )
    level = {"rangemode": "tozero", "zeroline": True, "zerolinecolor": GRAY, "zerolinewidth": 2}
    return go.Figure(
        [points],
        layout(
            80 + 52 * len(rows),
            showlegend=False,
            xaxis={"title": f"More {words.users} with a hit", "fixedrange": True, **level},
            yaxis={"type": "category", "range": [len(rows) - 0.5, -0.7], "fixedrange": True},
        ),
    )
