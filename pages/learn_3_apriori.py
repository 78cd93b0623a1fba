from rulerec.learn.board import graphs, parts
from rulerec.learn.lessons.apriori.facts import AprioriRun, Move
from rulerec.mining.trace import Itemset
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.theme import GRAY, GREEN, RED

# By a candidate's state: its look, its badge, and both in words.
_STATES = {
    "open": ("hollow", "?", "candidate"),
    "frequent": ("green", "{} ✓", "count {}, frequent"),
    "infrequent": ("red", "{} ✗", "count {}, not frequent"),
    "pruned": ("hollow dashed struck", "", "pruned"),
}

page = LessonPage("apriori")
grid, text = page.grid, page.text


def set_support() -> AprioriRun:
    return AprioriRun(grid, page.share("Minimum support", "support", 30, term="minimum_support"))


def frequent() -> None:
    run, size = set_support(), len(grid.users)
    page.say(text("items", minimum=run.minimum.value, size=size, frequent=list(run.found(1))))
    page.draw(parts.matrix(grid))
    page.show(parts.against_minimums(run.of_level(1), size), parts.formulas(run.minimum))


def lattice(run: AprioriRun, move: Move) -> str:
    nodes = {}
    edges: dict[tuple[Itemset, Itemset], str] = {}
    for candidate in run.candidates:
        if state := move.states.get(candidate.itemset):
            look, badge, spoken = (part.format(candidate.count) for part in _STATES[state])
            look += " current" * (candidate.itemset == move.current)
            nodes[candidate.itemset] = graphs.Node(look, badge, spoken)
            edges |= {(parent, candidate.itemset): "" for parent in candidate.parents}
    tone = "red" if move.states.get(move.current) == "pruned" else "orange"
    edges |= {(cause, move.current): tone for cause in move.causes if cause in nodes}
    return graphs.by_size([candidate.itemset for candidate in run.candidates], nodes, edges)


def step_through() -> None:
    run = set_support()
    move = page.stepper(run.moves)
    is_counted = move.states.get(move.current) in ("frequent", "infrequent")
    page.draw(
        lattice(run, move),
        parts.legend(
            gray_hollow="? candidate", green="✓ frequent", red="✗ not frequent", gray_dashed="pruned"
        ),
        parts.baskets("Baskets:", grid.baskets, grid.holders(move.current) if is_counted else [], "green"),
    )
    page.code(move.line)
    page.say(move.sentence)


def work_saved() -> None:
    run, n_items = set_support(), len(grid.items)
    n_possible, n_frequent, n_counted = 2**n_items - 1, len(run.found()), len(run.counted)
    page.say(text("work", n_items=n_items, n_possible=n_possible, n_counted=n_counted, n_frequent=n_frequent))
    bars = [
        parts.bar("Counted: frequent", n_frequent, GREEN),
        parts.bar("Counted: not frequent", n_counted - n_frequent, RED),
        parts.bar("Pruned", len(run.candidates) - n_counted, GRAY),
        parts.bar("Never looked at", n_possible - len(run.candidates), GRAY),
    ]
    page.draw(
        parts.bars(bars, n_possible), parts.itemsets("The frequent itemsets, with their counts", run.found())
    )


page.run(frequent, step_through, work_saved)
