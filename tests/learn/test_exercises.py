"""Each exercise is solved here from what the student is shown, with plain sets and fractions."""

import math
import re
from fractions import Fraction
from html import unescape
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import hypergeom

import rulerec as rr
from rulerec.learn.answers import Question, read_number
from rulerec.learn.course import LESSONS
from rulerec.learn.exercises import exercise
from rulerec.learn.glossary import GLOSSARY, find_terms
from rulerec.learn.worksheet import worksheet


class Sheet:
    def __init__(self, made):
        self.grid, self.given = made.grid, " ".join(made.given)
        self.prompts = [question.prompt for question in made.questions]
        if self.grid:
            self.rated = {
                u: {i: v for (w, i), v in self.grid.values.items() if w == u} for u in self.grid.users
            }

    def count(self, *items, among=None):
        return sum(set(items) <= self.rated[user].keys() for user in among or self.rated)

    def items_in(self, text):
        return [word for word in re.findall(r"\w+", text) if word in self.grid.items]


def solve_baskets(s):
    row = s.rated[re.search(r"User\d", s.prompts[1])[0]]
    mean = sum(row.values()) / len(row)
    likes = {item for item in row if row[item] >= mean}
    return [sum(map(len, s.rated.values())) / 18, mean, likes, set(s.grid.items) - row.keys()]


def solve_measures(s):
    x, y = s.items_in(s.given)
    lift = Fraction(s.count(x, y) * 8, s.count(x) * s.count(y))
    effect = "more likely" if lift > 1 else "less likely" if lift < 1 else "no more or less likely"
    return [s.count(x, y) / 8, s.count(x, y) / s.count(x), float(lift), effect]


def solve_apriori(s):
    need = math.ceil(int(re.search(r"(\d+)%", s.given)[1]) * 8 / 100)
    triple = s.items_in(s.prompts[3])
    fate = "frequent" if s.count(*triple) >= need else "counted, and not frequent"
    if any(s.count(*pair) < need for pair in combinations(triple, 2)):
        fate = "pruned without counting"
    pairs = sum(s.count(*pair) >= need for pair in combinations(s.grid.items, 2))
    return [need, {item for item in s.grid.items if s.count(item) >= need}, pairs, fate]


def solve_rare_items(s):
    beta, alpha = map(Fraction, re.findall(r"0\.\d", s.given))
    sd = Fraction(sum(map(s.count, s.grid.items)), 4) * (1 - alpha)
    ms = {item: math.ceil(max(beta * s.count(item), 2)) for item in s.grid.items}
    ims = {item: math.ceil(max(s.count(item) - sd, 2)) for item in s.grid.items}
    pair = s.items_in(s.prompts[3])
    by_ms, by_ims = (s.count(*pair) >= min(map(needs.get, pair)) for needs in (ms, ims))
    fate = [["by neither", "by IMSApriori only"], ["by MSApriori only", "by both"]][by_ms][by_ims]
    return [ms[s.items_in(s.prompts[0])[0]], float(sd), ims[s.items_in(s.prompts[2])[0]], fate]


def solve_efig(s):
    nodes = [set(s.items_in(node)) for node in re.findall(r"([\w +]+) \(\d\)", s.given)]
    likes = set(s.items_in(s.given.split("A visitor")[1]))
    rules = [(x, y) for x in likes for y in set(s.grid.items) - likes if {x, y} in nodes]
    plain = {y for x, y in rules if {x} in nodes}
    lost = {y for _, y in rules} - plain
    added = {item for node in nodes for item in node if {item} not in nodes}
    return [plain, added, lost, max(s.count(x, y) / s.count(x) for x, y in rules if y in lost)]


def solve_neighborhoods(s):
    (item,) = s.items_in(s.given)
    groups = {
        owner: re.findall(r"User\d", rest)
        for owner, rest in re.findall(r"(User\d)’s rule set is ([^.]+)", s.given)
    }
    similarity = np.corrcoef([[item in s.rated[user] for item in s.grid.items] for user in groups])[0, 1]
    sides = [side for length in range(3) for side in combinations(s.rated["User1"], length)]
    own, other = (
        max(
            s.count(*x, item, among=g) / s.count(*x, among=g)
            for x in sides
            if s.count(*x, item, among=g) >= 2
        )
        for g in groups.values()
    )
    return [similarity, own, other, own + similarity * other]


def solve_trust(s):
    shown, liked = (
        set(re.findall(r"[A-Z]\w+", part))
        for part in re.search(r"recommends (.+?)\..* likes (.+), and", s.given).groups()
    )
    hits = len(shown & liked)
    return [hits, hits / len(shown), hits / len(liked), 2 * hits / (len(shown) + len(liked))]


def solve_faster_miners(s):
    order = sorted((item for item in s.grid.items if s.count(item) >= 3), key=s.count, reverse=True)
    paths = [[item for item in order if item in basket] for basket in s.rated.values()]
    nodes = {tuple(path[: end + 1]) for path in paths for end in range(len(path))}
    (item,) = s.items_in(s.prompts[2])
    return [
        set(order),
        len(nodes),
        sum(node[-1] == item for node in nodes),
        s.count(*s.items_in(s.prompts[3])),
    ]


def solve_chance(s):
    items, size, left, right, both, p = map(Fraction, re.findall(r"\d+(?:\.\d+)?", s.given))
    assert float(p) == pytest.approx(hypergeom.sf(int(both) - 1, int(size), int(left), int(right)), rel=0.35)
    pairs = len(list(combinations(range(int(items)), 2)))
    verdict = "real" if p * pairs <= Fraction(1, 20) else "no more than chance could give"
    return [float(left * right / size), float(both * size / (left * right)), pairs, verdict]


def solve_weights(s):
    item, neighbors = s.items_in(s.given)[0], re.findall(r"User\d", s.given)[1:]
    weights = {left: float(weight) for weight, left in re.findall(r"([\d.]+) for (\w+) ⇒", s.given)}
    firing = {left for left in weights if s.count(left, item, among=neighbors) >= 2}
    confidences = sum(s.count(left, item) / s.count(left) for left in s.rated["User1"])
    score = pytest.approx(sum(weights[left] for left in firing), abs=0.01)
    return [confidences, s.count(*s.items_in(s.prompts[1]), among=neighbors), firing, score]


SOLVERS = [
    solve_baskets,
    solve_measures,
    solve_apriori,
    solve_rare_items,
    solve_efig,
    solve_neighborhoods,
    solve_trust,
    solve_faster_miners,
    solve_chance,
    solve_weights,
]


@pytest.mark.parametrize(("lesson", "solve"), list(enumerate(SOLVERS, 1)))
def test_the_key_agrees_with_a_solution_by_hand(lesson, solve):
    for seed in range(15):
        made = exercise(lesson, seed)
        for question, expected in zip(made.questions, solve(Sheet(made)), strict=True):
            assert question.answer == (pytest.approx(expected) if isinstance(expected, float) else expected)
            assert question.is_right(question.solution)
    assert len({str(exercise(lesson, seed)) for seed in range(15)}) == 15


@pytest.mark.parametrize(
    "text", ["2/3", "0.67", "0,67", "67%", " 66,7 % ", ".667", "4 / 6", "0.66", "2 of 3"]
)
def test_the_forms_of_a_right_answer(text):
    assert Question("", 2 / 3, "").is_right(text)


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (3, "3 of 8"),
        (3, "3 baskets"),
        (3, "3 baskets of 8."),
        (3, "3 out of the 8 baskets"),
        (3, "6/2"),
        (10 / 18, "10 out of 18"),
        (2.5, "2 1/2"),
        (2.5, "2 1/2 baskets"),
        (1.5, "1.5x"),
        (0.87, "0.33/0.38 = 0.87"),
        (0.87, "lift ≈ 0.87"),
        (2.5, "2.5 stars"),
        (0.5, "50 percent"),
        (0.25, "1 over 4"),
        (0.25, "one out of four"),
        (3, "at least 3"),
        (2, "Two witnesses"),
        (0, "none"),
    ],
)
def test_an_answer_in_the_lessons_own_words(answer, text):
    assert Question("", answer, "").is_right(text)
    assert not Question("", answer + 1, "").is_right(text)


def test_a_lift_worked_from_rounded_figures_is_right():
    for seed in range(60):
        sheet = Sheet(made := exercise(2, seed))
        x, y = sheet.items_in(sheet.given)
        shares = Fraction(sheet.count(x, y), sheet.count(x)), Fraction(sheet.count(y), 8)
        confidence, base_rate = (math.floor(100 * share + Fraction(1, 2)) for share in shares)
        assert made.questions[2].is_right(f"{confidence / base_rate:.2f}")
        assert not made.questions[2].is_right(f"{confidence / base_rate + 0.2:.2f}")


@pytest.mark.parametrize("text", ["0.7", "0.65", "67", "3/2", "-0.67", "0.67%"])
def test_wrong_answers(text):
    assert not Question("", 2 / 3, "").is_right(text)


@pytest.mark.parametrize(
    "text",
    ["", "many", "2 or 3", "not 2", "2 =", "1/0", "nan", "1e999", "9" * 5000, "1,2,3"],
    ids=lambda text: text[:8],
)
def test_what_is_no_number_gets_a_hint(text):
    with pytest.raises(rr.DataError, match="2/3"):
        read_number(text)


def test_items_are_read_in_any_order_and_case():
    question = Question("", frozenset({"Jam", "Tea"}), "", ("Jam", "Milk", "Tea"))
    assert question.is_right("tea and JAM") and question.is_right("{Jam, Tea}")
    assert not question.is_right("Jam") and not question.is_right("none")
    with pytest.raises(rr.DataError, match="Jam, Milk and Tea"):
        question.is_right("Jam, Tee")


def test_only_the_key_holds_the_answers():
    sheet, key = unescape(worksheet(7)), unescape(worksheet(7, key=True))
    for question in (question for lesson in LESSONS for question in exercise(lesson, 7).questions):
        assert question.prompt in sheet and question.prompt in key
        assert question.worked in key and question.worked not in sheet
    assert worksheet(7, [2]).count("<section>") == 1


def test_a_seed_gives_the_same_exercise_on_every_machine():
    assert exercise(2, 1).given == ["The rule is Tea ⇒ Apples."]


def test_the_glossary():
    assert find_terms("LIFT")[0].name == "Lift" and len(find_terms()) == len(GLOSSARY)
