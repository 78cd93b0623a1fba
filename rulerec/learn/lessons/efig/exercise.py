"""The exercise: the walks over a FIG and its EFIG."""

from collections import Counter
from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.formulas import together
from rulerec.learn.lessons.efig.facts import Graphs, read_off, text


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.6, 0.55, 0.45, 0.4])
    likes = sorted(rng.sample(grid.items, 2))
    minimums = {item: rng.choice([3, 7] if item in likes else [2, 3]) for item in grid.items}
    # The FIG finds a rule and loses one only if one like is frequent and the other is not.
    counts = Counter(item for _, item in grid.values)
    if sum(counts[item] >= minimums[item] for item in likes) != 1:
        return None
    graphs = Graphs(grid, minimums, likes, max_length=2)
    plain, extended = graphs.found(graphs.fig), graphs.found(graphs.efig)
    lost = frozenset(extended.keys() - plain.keys())
    if not plain or len(lost) != 1:
        return None
    counted = sorted((len(node), together(node), count) for node, count in graphs.fig.nodes(data="count"))
    nodes = ", ".join(f"{name} ({count})" for _, name, count in counted)
    fig_walk = [move.sentence for move in graphs.moves(extended=False)[1:-1]]
    further = [move.sentence for move in graphs.moves(extended=True)[len(fig_walk) + 1 : -1]]
    say = text.about(nodes=nodes, likes=likes, about_added=graphs.describe_added())
    questions = [
        Question(say("ask_fig"), frozenset(plain), " ".join(fig_walk), grid.items, side="right"),
        Question(say("ask_added"), frozenset(map(together, graphs.added)), say("key_added"), grid.items),
        Question(say("ask_efig"), lost, " ".join(further), grid.items, side="right"),
        ask(say("ask_confidence"), read_off(extended[min(lost)])),
    ]
    return Exercise(grid, [say("given_graph"), say("given_likes")], questions)
