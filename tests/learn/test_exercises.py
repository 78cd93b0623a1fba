"""Each exercise is solved from its printed sheet, with plain sets and fractions, and held against its key."""

import math
import os
import re
from fractions import Fraction
from html import unescape
from itertools import combinations

import numpy as np
import pytest
from learn.arithmetic import wrong_sums
from scipy.stats import binom

from rulerec.learn.course import BY_NAME, LESSONS
from rulerec.learn.exercises import exercise
from rulerec.learn.worksheet import worksheet

SEEDS = range(int(os.environ.get("LESSON_SEEDS", 12)))


def texts(pattern, html):
    return [unescape(text).strip() for text in re.findall(pattern, html, re.S)]


class Sheet:
    """What a student reads on the worksheet of one lesson, and what the teacher reads on its key."""

    def __init__(self, name, seed):
        sheet, key = (
            worksheet(seed, [BY_NAME[name].number], key=key).split("<section>")[1] for key in (0, 1)
        )
        self.given = " ".join(texts(r"<p>(.*?)</p>", sheet))
        self.prompts = texts(r"<li>([^<]*)", sheet)
        self.items = texts(r'<th scope="col">(.*?)</th>', sheet)
        self.rated = {}
        for user, row in re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', sheet):
            cells = zip(self.items, texts(r"<td>(.*?)</td>", row), strict=True)
            self.rated[user] = {item: int(cell.replace("✓", "1")) for item, cell in cells if cell != "·"}
        self.solutions = texts(r"<strong>(.*?)</strong>", key)
        self.workings = texts(r'<span class="aside">(.*?)</span>', key)

    def count(self, *items, among=None):
        return sum(set(items) <= self.rated[user].keys() for user in among or self.rated)

    def items_in(self, text):
        return [word for word in re.findall(r"\w+", text) if word in self.items]


def solve_baskets(s):
    row = s.rated[re.search(r"User\d", s.prompts[1])[0]]
    mean = sum(row.values()) / len(row)
    likes = {item for item in row if row[item] >= mean}
    return [sum(map(len, s.rated.values())) / 18, mean, likes, set(s.items) - row.keys()]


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
    pairs = sum(s.count(*pair) >= need for pair in combinations(s.items, 2))
    return [need, {item for item in s.items if s.count(item) >= need}, pairs, fate]


def solve_rare_items(s):
    beta, alpha = map(Fraction, re.findall(r"0\.\d", s.given))
    sd = Fraction(sum(map(s.count, s.items)), 4) * (1 - alpha)
    ms = {item: math.ceil(max(beta * s.count(item), 2)) for item in s.items}
    ims = {item: math.ceil(max(s.count(item) - sd, 2)) for item in s.items}
    pair = s.items_in(s.prompts[3])
    by_ms, by_ims = (s.count(*pair) >= min(map(needs.get, pair)) for needs in (ms, ims))
    fate = [["by neither", "by IMSApriori only"], ["by MSApriori only", "by both"]][by_ms][by_ims]
    return [ms[s.items_in(s.prompts[0])[0]], float(sd), ims[s.items_in(s.prompts[2])[0]], fate]


def solve_efig(s):
    nodes = [set(s.items_in(node)) for node in re.findall(r"([\w +]+) \(\d\)", s.given)]
    likes = set(s.items_in(s.given.split("A visitor")[1]))
    rules = [(x, y) for x in likes for y in set(s.items) - likes if {x, y} in nodes]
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
    similarity = np.corrcoef([[item in s.rated[user] for item in s.items] for user in groups])[0, 1]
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


def solve_faster(s):
    order = sorted((item for item in s.items if s.count(item) >= 3), key=s.count, reverse=True)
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
    figures = map(Fraction, re.findall(r"\d+(?:\.\d+)?", s.given))
    items, small, small_left, small_right, big, big_left, big_right, both, p = figures
    left, right = small_left + big_left, small_right + big_right
    expected = small_left * small_right / small + big_left * big_right / big
    tries = int(min(left, right))
    assert float(p) == pytest.approx(binom.sf(int(both) - 1, tries, float(expected / tries)), rel=0.35)
    verdict = "likely" if p <= Fraction("0.001") and both / expected >= 1.3 else "could be chance"
    if p * items * (items - 1) <= Fraction("0.05"):
        verdict = "solid"
    return [both * (small + big) / (left * right), expected, both / expected, verdict]


def solve_weights(s):
    item, neighbors = s.items_in(s.given)[0], re.findall(r"User\d", s.given)[1:]
    weights = {left: float(weight) for weight, left in re.findall(r"([\d.]+) for (\w+) ⇒", s.given)}
    firing = {left for left in weights if s.count(left, item, among=neighbors) >= 2}
    confidences = sum(s.count(left, item) / s.count(left) for left in s.rated["User1"])
    per_witness = float(re.search(r"each witness adds (0\.\d+)", s.given)[1])
    score = sum(weights[left] + per_witness * s.count(left, item, among=neighbors) for left in firing)
    return [confidences, firing, sum(map(weights.get, firing)), score]


def as_printed(answer):
    if isinstance(answer, set):
        return re.sub(r", (\w+)$", r" and \1", ", ".join(sorted(answer))) or "none"
    return answer if isinstance(answer, str) else f"{math.floor(answer * 100 + 0.5 + 1e-9) / 100:g}"


@pytest.mark.parametrize("name", BY_NAME)
def test_the_key_follows_from_the_numbers_on_the_sheet(name):
    solve = globals().get(f"solve_{name}")
    assert solve, f"Write solve_{name} in this file, which answers the lesson's questions from its sheet."
    for seed in SEEDS:
        sheet = Sheet(name, seed)
        assert sheet.solutions == [as_printed(answer) for answer in solve(sheet)], seed
        assert not wrong_sums(" ".join(sheet.workings)), seed
        for question, solution in zip(exercise(name, seed).questions, sheet.solutions, strict=True):
            assert question.is_right(solution), seed
            # A student may as well type the numbers of the working, and leave the sum to us.
            if working := re.fullmatch(r"[^=]+ = [^=]+ = ([^a-z=]+) [=≈] .*", question.worked):
                assert question.is_right(working[1]), seed
    assert len({str(exercise(name, seed)) for seed in range(12)}) == 12


def test_a_lift_worked_from_rounded_figures_is_right():
    for seed in range(30):
        sheet, question = Sheet("measures", seed), exercise("measures", seed).questions[2]
        x, y = sheet.items_in(sheet.given)
        shares = Fraction(sheet.count(x, y), sheet.count(x)), Fraction(sheet.count(y), 8)
        confidence, base_rate = (math.floor(100 * share + Fraction(1, 2)) for share in shares)
        assert question.is_right(f"{confidence / base_rate:.2f}")
        assert not question.is_right(f"{confidence / base_rate + 0.2:.2f}")


def test_a_question_about_rules_takes_rules_for_an_answer():
    sheet, question = Sheet("weights", 7), exercise("weights", 7).questions[1]
    item = sheet.items_in(sheet.given)[0]
    assert question.is_right(", ".join(f"{like} ⇒ {item}" for like in question.answer))


def test_only_the_key_holds_the_answers():
    sheet, key = unescape(worksheet(7)), unescape(worksheet(7, key=True))
    for question in (question for name in BY_NAME for question in exercise(name, 7).questions):
        assert question.prompt in sheet and question.prompt in key
        assert question.worked in key and question.worked not in sheet
    assert texts(r"<h2>(\d+)", sheet) == [str(number) for number in LESSONS]


def test_a_seed_gives_the_same_exercise_on_every_machine():
    assert exercise("measures", 1).given == ["The rule is Tea ⇒ Apples."]
