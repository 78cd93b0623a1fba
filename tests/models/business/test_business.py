import errno
import os
import pickle
import random
from dataclasses import replace

import numpy as np
import oracle
import pandas as pd
import pytest

import rulerec as rr
from rulerec import BusinessRule as Rule
from rulerec import BusinessRules as Rules
from rulerec.models.business import matching

MODELS = {
    "nrr": lambda: rr.NRR(n_learn=8, n_predict=5),
    "global": lambda: rr.GlobalRules(rr.Apriori(0.1)),
    "weighted": lambda: rr.WeightedNRR(penalty=5),
    "knn": lambda: rr.UserKNN(5),
    "popular": rr.Popular,
}
ITEMS = range(5, 30)
TAGS = {item: ["even" if item % 2 == 0 else "odd", *["third"] * (item % 3 == 0)] for item in ITEMS}


@pytest.fixture(scope="module")
def ratings():
    items = pd.DataFrame({"item_id": list(ITEMS), "tags": [" | ".join(TAGS[item]) for item in ITEMS]})
    return oracle.as_ratings(oracle.random_table(4, 30, len(ITEMS)), items=items)


@pytest.fixture(params=MODELS)
def model(request, ratings):
    return MODELS[request.param]().fit(ratings)


def listed(model, who, n=100):
    return model.recommend(who, n)["item_id"].tolist()


def test_blocks_filters_and_boosts_do_what_they_say(model, ratings):
    rules = [
        Rule("Odd only", "only", attribute="tags", values="odd", if_likes=6),
        Rule("Recalled", "block", [7, "8"]),
        Rule("Thirds", "boost", attribute="tags", values=["third"], factor=2),
        Rule("Half", "boost", 9, factor=0.25),
    ]
    steered = model.with_rules(rules)
    for user in ratings.user_ids:
        expected = {}
        for item, score in zip(ratings.item_ids, model.scores(user), strict=True):
            shut = item in (7, 8) or (6 in ratings.profile(user).likes and item % 2 == 0)
            expected[item] = 0 if shut else score * (2 if item % 3 == 0 else 1) * (0.25 if item == 9 else 1)
        assert listed(steered, user) == oracle.ranking(expected)


@pytest.mark.parametrize("rank", [1, 3])
def test_a_suggestion_has_the_same_strength_in_every_model(model, ratings, rank):
    steered = model.with_rules([Rule("Ours", "suggest", 20, if_likes=5, rank=rank)])
    for profile in map(ratings.profile, ratings.user_ids):
        before, after = listed(model, profile), listed(steered, profile)
        if 5 not in profile.likes or ratings.item_index(20) in profile.seen or 20 in before[:rank]:
            assert after == before
            continue
        others = [item for item in before if item != 20]
        assert [item for item in after if item != 20] == others
        # It can only pass the rank by passing items that tie with the one it displaces.
        seat = min(rank - 1, len(others))
        scores = model.scores(profile)[[ratings.item_index(item) for item in others[after.index(20) : rank]]]
        assert after.index(20) == seat or (after.index(20) < seat and np.ptp(scores) < 1e-8)


def test_suggestions_take_turns_and_the_sum_holds(model, ratings):
    rng = random.Random(0)
    for user in ratings.user_ids[:12]:
        items = rng.sample(ITEMS, 6)
        ranks = {item: rng.randint(1, 5) for item in items[:4]}
        rules = [Rule(f"Push {item}", "suggest", item, rank=rank) for item, rank in ranks.items()]
        rules += [Rule("No", "block", items[4]), Rule("Up", "boost", [items[0], items[5]], factor=1.3)]
        steered, rated = model.with_rules(rules), set(ratings.profile(user).to_frame()["item_id"])
        after, seat = listed(steered, user), 0
        assert rated.isdisjoint(after)
        for item in sorted(ranks.keys() - rated, key=lambda item: (ranks[item], items.index(item))):
            seat = max(ranks[item], seat + 1)
            assert item in after[:seat]
        for item in items:
            why, plain = steered.explain(user, item), model.explain(user, item)
            assert [row for row in why.rows if row.kind != "business"] == plain.rows
            for view in why.evidence, why.by_item(), why.by_rule(), why.by_neighbor():
                assert view["contribution"].sum() == pytest.approx(why.score, abs=1e-12)


def test_a_block_beats_a_suggestion_where_both_apply(ratings):
    rules = [Rule("Ours", "suggest", 20), Rule("Not for them", "block", 20, if_likes=5)]
    model = rr.NRR().fit(ratings).with_rules(rules)
    assert listed(model, ratings.profile()) == [20]
    assert 20 not in listed(model, ratings.profile().like(5))


def test_rules_follow_copies_and_refits_and_leave_the_original(model, ratings):
    before = listed(model, 2)
    rules = Rules([Rule("No", "block", before[0])])
    steered = model.with_rules(rules)
    assert (listed(model, 2), model.business_rules, steered.business_rules) == (before, Rules(), rules)
    for same in steered, replace(steered).fit(ratings), pickle.loads(pickle.dumps(steered)):
        assert listed(same, 2) == before[1:]
    assert listed(steered.with_rules(None), 2) == before

    table = oracle.random_table(4, 30, len(ITEMS))
    shifted = oracle.as_ratings(table | {99: {1: 5}})  # every item moves one position
    assert before[0] not in set(steered.fit(shifted).recommend_all(100)["item_id"])
    assert model.ratings is ratings
    with pytest.raises(rr.UnknownItemError, match="“No”"):
        steered.fit(rr.load_sample("toy"))
    assert steered.ratings is shifted


def test_preview_and_reach_count_changed_lists(model, ratings):
    rules = Rules([Rule("Ours", "suggest", 20, if_likes=5), Rule("No", "block", 6)])
    steered, reports = model.with_rules(rules), []
    reach = steered.rule_reach(3, progress=lambda *report: reports.append(report))

    def touched(some):
        return sum(listed(model.with_rules(some), u, 3) != listed(model, u, 3) for u in ratings.user_ids)

    assert reach.rules["touched"].tolist() == [touched([rule]) for rule in rules]
    assert reach.rules["applies"].tolist() == [ratings.like_counts[ratings.item_index(5)], ratings.n_users]
    assert (reach.touched, reports[-1]) == (touched(rules), (2, 2))
    preview = steered.preview_rules(2, 3).items
    assert preview.dropna(subset="rank_after")["item_id"].tolist() == listed(steered, 2, 3)
    assert set(preview.dropna(subset="rank_before")["item_id"]) == set(listed(model, 2, 3))


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ([Rule("A", "block", "007")], "“A”.*no item '007'"),
        ([Rule("A", "block", 5, if_likes=99)], "no item '99'"),
        ([Rule("A", "block", attribute="genre", values="odd")], "no attribute “genre”.*tags"),
        ([Rule("A", "block", attribute="tags", values="thirt")], "“thirt”.*“third”"),
        ([Rule("A", "suggest", 5, if_likes=6), Rule("B", "block", 5)], "conflict: “A” suggests 5, which “B”"),
        ([Rule("A", "boost", 5, factor=2), Rule("B", "only", attribute="tags", values="even")], "conflict"),
        ([Rule("A", "only", 5), Rule("B", "only", 6)], "No item is left.*“A” and “B”"),
        ("rules: []", "from_yaml"),
    ],
)
def test_what_does_not_fit_the_data_is_named(ratings, rules, message):
    with pytest.raises(rr.RulerecError, match=message):
        rr.Popular().fit(ratings).with_rules(rules)


CELLS = [
    "Horror", "horror ", "Horror, Thriller", "Comedy|HORROR", "Sci-Fi/Horror", "Film > Horror; old",
    "['Horror', 'War']", "Horror Comedy", "No horrors", "N/A", "1,000 pieces", None,
]  # fmt: skip


@pytest.fixture(scope="module")
def genres():
    items = pd.DataFrame({"item_id": range(len(CELLS)), "genre": CELLS})
    return rr.Popular().fit(rr.Ratings.from_frame(items[["item_id"]].assign(user_id=1), items=items))


@pytest.mark.parametrize(
    ("value", "matched"),
    [("Horror", range(7)), ("horror,  thriller", [2]), ("sci-fi", [4]), ("n/a", [9]), ("1,000 Pieces", [10])],
)
def test_a_value_matches_a_whole_cell_or_a_part_in_any_case(genres, value, matched):
    only = genres.with_rules([Rule("A", "only", attribute="genre", values=value)])
    assert listed(only, genres.ratings.profile()) == list(matched)


def test_rules_apply_as_far_as_they_match_other_data(genres):
    rules = rr.BusinessRules(
        [
            Rule("Part", "block", [0, 99]),
            Rule("None", "block", [98]),
            Rule("Whom", "block", [1], if_likes=[97]),
            Rule("Value", "boost", attribute="genre", values=["Western", "Sci-Fi"], factor=2),
            Rule("Column", "only", attribute="brand", values="Acme"),
            Rule("Clash", "suggest", [0]),
            Rule("Whole", "block", [3]),
        ]
    )
    in_force, problems = matching.as_far_as_they_match(rules, genres.ratings)
    named = {rule.name: rule.items or rule.values for rule in in_force}
    assert named == {"Part": ("0",), "Value": ("Sci-Fi",), "Whole": ("3",)}
    causes = {
        "Part": "99",
        "None": "98",
        "Whom": "97",
        "Value": "Western",
        "Column": "brand",
        "Clash": "Part",
    }
    assert problems.keys() == causes.keys()
    assert all(f"“{cause}”" in problems[name] for name, cause in causes.items())


@pytest.mark.parametrize("n_items", [20, 3000])
def test_data_is_known_again_by_most_of_its_items(n_items):
    def data(start, title=None):
        items = pd.DataFrame({"item_id": range(start, start + n_items)})
        items["title"] = title and items["item_id"].map(title.format)
        return rr.Ratings.from_frame(items[["item_id"]].assign(user_id=1), items=items)

    earlier = matching.sketch(data(0, "Tea {}"))
    assert matching.has_most_items(earlier, data(n_items * 4 // 10, "Tea {}"))
    assert matching.has_most_items(earlier, data(0))
    assert not matching.has_most_items(earlier, data(n_items * 6 // 10, "Tea {}"))
    assert not matching.has_most_items(earlier, data(0, "Film {}"))


def test_a_block_that_matches_loosely_wins_without_a_refusal(genres):
    rules = [Rule("No", "block", attribute="genre", values="Horror"), Rule("Ours", "suggest", 2)]
    steered, visitor = genres.with_rules(rules), genres.ratings.profile()
    assert 2 not in listed(steered, visitor)
    assert (
        str(steered.rule_effects(visitor)[1]) == "“Ours” has no effect on this list: 2 is kept out by “No”."
    )


def test_every_row_of_an_item_counts():
    items = pd.DataFrame({"item_id": ["a", "a", "b"], "genre": ["Horror", "Comedy", "Comedy"]})
    ratings = rr.Ratings.from_frame(pd.DataFrame({"user_id": 1, "item_id": ["a", "b"]}), items=items)
    model = rr.Popular().fit(ratings).with_rules([Rule("No", "block", attribute="genre", values="Horror")])
    assert listed(model, ratings.profile()) == ["b"]


@pytest.mark.parametrize(
    ("rule", "deed"),
    [
        (Rule("A", "block", "Item8"), "takes Item8 off the list"),
        (Rule("A", "suggest", "Item7"), "puts Item7 at rank 1"),
        (Rule("A", "boost", "Item6", factor=2), "moves Item6 from rank 2 to 1"),
        (Rule("A", "suggest", "Item1"), "has no effect on this list: Item1 is not new to this user"),
        (Rule("A", "suggest", "Item8", rank=2), "has no effect on this list: Item8 is already at rank 1"),
        (
            Rule("A", "block", "Item8", if_likes="Item2"),
            "has no effect on this list: it is only for users who liked Item2",
        ),
        (
            Rule("A", "block", "Item7"),
            "has no effect on this list: nothing that it keeps out would be in the top 2",
        ),
        (
            Rule("A", "boost", "Item8", factor=2),
            "has no effect on this list: its factor changes no place in the top 2",
        ),
    ],
)
def test_each_rule_says_what_it_did(rule, deed):
    [effect] = rr.Popular().fit(rr.load_sample("toy")).with_rules([rule]).rule_effects("User1", 2)
    assert effect == (rule, "no effect" not in deed, f"“A” {deed}.")


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    old = Rules([Rule("A", "block", 1)])
    old.save(tmp_path / "rules.yaml")

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(rr.DataError, match="No space"):
        old.add(Rule("B", "block", 2)).save(tmp_path / "rules.yaml")
    assert Rules.load(tmp_path / "rules.yaml") == old


def test_a_file_keeps_every_text_as_it_is(tmp_path):
    odd = ["007", "7", "1e3", "NO", "null", "a: b", "é #", " x", "*y"]
    rules = Rules(
        [
            Rule("<b>*1*</b>\n", "suggest", odd, if_likes=np.int64(3), rank=np.int64(2)),
            Rule("2024", "boost", attribute="year", values=[1995.0], factor=np.float32(1.5)),
        ]
    )
    rules.save(tmp_path / "rules.yaml")
    loaded = Rules.load(tmp_path / "rules.yaml")
    assert (loaded, hash(loaded)) == (rules, hash(rules))
    by_hand = "\ufeffrules:\r\n- {name: A, action: block, items: [007, 7, 1.50, NO], if_likes: 010}\r\n"
    expected = Rule("A", "block", ["007", "7", "1.50", "NO"], if_likes="010")
    assert list(Rules.from_yaml(by_hand.encode())) == [expected]
    assert Rules.from_yaml(Rules().to_yaml()) == Rules()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "empty"),
        ("# nothing\n", "empty"),
        ("rules:\n- name: A\n  action: block\n  items: [1]\n  if_likes:\n", "“if_likes” is blank"),
        ("rules: [{name: A, action: boost, items: 1, factor: 0}]", "factor must be"),
        ("rules: [", "line 1"),
        (b"\xff\xfa", "UTF-8"),
        ("user,item\n1,2", "not a rules file"),
        ("rules: {name: A}", "not a list"),
        ("rules: [{name: A, action: block, item: 1}]", "unknown key “item”"),
        ("rules: [{name: A, action: block, items: 1, items: 2}]", "given twice"),
        ("rules: [{name: A, action: block, items: [[1]]}]", "flat list"),
        ("rules: [{action: block, items: 1}]", "no name"),
        ("rules: [{name: A, action: ban, items: 1}]", "action must be"),
        ("rules: [{name: A, action: block}]", "either some items"),
        ("rules: [{name: A, action: block, items: 1, rank: 2}]", "only a suggestion"),
        ("rules: [{name: A, action: suggest, items: 1, rank: 0}]", "rank must be"),
        ("rules: [{name: A, action: suggest, items: 1, if_likes: 1}]", "never recommended"),
        ("rules: [{name: A, action: boost, items: 1, factor: nan}]", "factor must be"),
        ("rules: [{name: A, action: boost, items: 1, factor: '1,5'}]", "plain number"),
        ("rules: [{name: A, action: block, items: 1}, {name: A, action: block, items: 2}]", "Two business"),
        ("rules: [&a {name: A, action: block, items: 1}, *a]", "aliases"),
        ("rules: !!python/object/apply:builtins.len [[]]", "not a list"),
        pytest.param("[" * 5000, "nesting", id="deep"),
        pytest.param("#" * 600_000, "500 kB", id="large"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, message):
    with pytest.raises(rr.RulerecError, match=message):
        Rules.from_yaml(text)
