"""How unevenly likes are spread over the items."""

import numpy as np
import plotly.graph_objects as go

from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import long_tail
from rulerec.viz.theme import BLUE, GRAY, layout, plotly_text, shorten, tint

_POINTS = 200


def sentence(ratings: Ratings) -> str:
    """How much of all likes the best sellers gather, and how many items are too rare for rules."""
    counts, head, words = ratings.like_counts, ~long_tail(ratings), ratings.words
    if not counts.any():
        return "No rating counts as a like."
    if head.all():
        return f"The {words.items} are about equally popular, so there is no long tail."
    best, rest = int(head.sum()), int((~head).sum())
    found = (
        f"The top {words.count_items(best)} {'make' if best > 1 else 'makes'} up "
        f"{percent(counts[head].sum(), counts.sum())} of all {words.likes if ratings.has_users else 'entries'}, "
        f"and the other {rest:,} {'are' if rest > 1 else 'is'} the long tail."
    )
    if rare := int((counts < 3).sum()):
        found += f" Fewer than three {words.users} {words.liked} {rare:,} of them, too few for most rules."
    return found


def figure(ratings: Ratings) -> go.Figure:
    """Likes by the item's rank. A large catalog is drawn from a few hundred ranks, densest where it is steep."""
    order = np.argsort(-ratings.like_counts, kind="stable")
    n_head = int((~long_tail(ratings)).sum())
    words = ratings.words
    drawn = go.Figure()
    for name, color, first, last in ("Bestsellers", BLUE, 1, n_head), ("Long tail", GRAY, n_head, len(order)):
        if first == last and color == GRAY:
            continue
        spread = np.append(np.geomspace(first, last, _POINTS), np.linspace(first, last, _POINTS))
        ranks = np.unique(spread.round().astype(int))
        items = order[ranks - 1]
        drawn.add_scatter(
            x=ranks,
            y=ratings.like_counts[items],
            name=name,
            mode="lines+markers" if len(order) < 40 else "lines",
            line={"color": color},
            fill="tozeroy",
            fillcolor=tint(color, 0.3),
            text=[plotly_text(shorten(title, 60)) for title in ratings.labels[items]],
            hovertemplate=f"%{{text}}<br>Rank %{{x:,}}: %{{y:,}} {words.users}<extra></extra>",
        )
    whole = {"dtick": 1} if len(order) < 12 else {}
    axes = {
        "xaxis": {"title": f"{words.items.capitalize()}, most popular first", **whole},
        "yaxis": {"title": words.users.capitalize()},
    }
    return drawn.update_layout(layout(260, hovermode="x", **axes))
