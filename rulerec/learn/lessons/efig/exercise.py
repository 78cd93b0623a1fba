"""The exercise: the walks over a FIG and its EFIG."""

from collections import Counter
from random import Random

from rulerec.core.wording import listing
from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.formulas import together
from rulerec.learn.lessons.efig.facts import Graphs


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.6, 0.55, 0.45, 0.4])
    if grid is None:
        return None
    likes = sorted(rng.sample(grid.items, 2))
    minimums = {item: rng.choice([3, 7] if item in likes else [2, 3]) for item in grid.items}
    # The FIG finds a rule and loses one only if one like is frequent and the other is not.
    counts = Counter(item for _, item in grid.values)
    if sum(counts[item] >= minimums[item] for item in likes) != 1:
        return None
    graphs = Graphs(grid, minimums, likes, max_length=2)
    plain, extended = graphs.found(graphs.fig), graphs.found(graphs.efig)
    lost = [rule for rule in extended if rule.item not in {other.item for other in plain}]
    if not plain or len(lost) != 1:
        return None
    nodes = sorted(graphs.fig.nodes(data="count"), key=lambda node: (len(node[0]), together(node[0])))
    fig_walk, efig_walk = (graphs.moves(extended=which)[1:-1] for which in (False, True))
    questions = [
        Question(
            "Which items does the walk over the FIG recommend?",
            frozenset(rule.item for rule in plain),
            " ".join(move.sentence for move in fig_walk),
            grid.items,
            side="right",
        ),
        Question(
            "Which single items does the EFIG add as nodes?",
            frozenset(map(together, graphs.added)),
            f"It adds what is part of a frequent itemset without being frequent. {graphs.describe_added()}",
            grid.items,
        ),
        Question(
            "Which item does only the walk over the EFIG recommend?",
            frozenset(rule.item for rule in lost),
            " ".join(move.sentence for move in efig_walk[len(fig_walk) :]),
            grid.items,
            side="right",
        ),
        ask("What is the confidence of the best rule for that item?", lost[0].formula),
    ]
    given = [
        "The FIG holds these frequent itemsets: "
        f"{', '.join(f'{together(node)} ({count})' for node, count in nodes)}. "
        "Their counts are in brackets.",
        f"A visitor likes {listing(likes)}. A rule’s left side may not be empty.",
    ]
    return Exercise(grid, given, questions)
