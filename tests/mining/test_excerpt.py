"""The part of an EFIG that the app draws, against the whole graph."""

import numpy as np
import pytest

import rulerec as rr
from rulerec.mining import excerpt
from rulerec.mining.excerpt import Excerpt, drawable_part, rules_at, winning_rule


@pytest.fixture(scope="module")
def model():
    return rr.NRR().fit(rr.load_sample("movies"))


@pytest.mark.parametrize("limit", [16, 64])
@pytest.mark.parametrize("user", [7, 42, 300])
def test_an_excerpt_is_a_true_part_with_the_path_to_the_winning_rule(model, user, limit):
    profile, whole = model.profile(user), model.efig(user)
    seen = profile.to_frame()["item_id"].tolist()
    for best in rr.walk(whole, profile.likes, exclude=seen).head(8).itertuples():
        left = winning_rule(model.rule_set(user), 3, profile, best.item_id)
        assert frozenset(left) == best.antecedents
        part = Excerpt.choose(
            model.itemsets(user).graph, profile.likes, seen, limit, rule=(left, best.item_id)
        )
        assert part.target == best.antecedents | {best.item_id}
        assert len(part.graph) <= limit
        assert set(part.graph.edges) == set(whole.in_edges(part.graph))
        path = [(a, b) for a, b, on_path in part.graph.edges(data="on_path") if on_path]
        assert all(a <= set(profile.likes) for a, _ in path)
        assert not left or (best.antecedents, part.target) in path


def test_the_rules_at_a_node_are_those_inside_it_or_from_it(model):
    found = model.itemsets(42)
    rules = found.rules()
    for node in np.random.default_rng(0).choice(len(found.graph), 40):
        (itemset,) = found.graph.to_networkx(np.array([node]))
        pairs = zip(rules["antecedents"], rules["consequents"], rules["confidence"], strict=True)
        wanted = {(a, b, confidence) for a, b, confidence in pairs if itemset in (a, a | b)}
        shown = rules_at(found.graph, node)[["antecedents", "consequents", "confidence"]]
        assert set(shown.itertuples(index=False, name=None)) == wanted


def test_the_drawable_part_of_a_large_rule_set_is_a_true_part(model, monkeypatch):
    rule_set, whole = model.rule_set(515), model.efig(515)
    assert drawable_part(rule_set, 3, []) is rule_set
    monkeypatch.setattr(excerpt, "_MOST_ITEMSETS", 1000)
    keep = rule_set.ids[[3, -2]].tolist()
    part = rr.Itemsets(drawable_part(rule_set, 3, keep), 3).efig()
    items = frozenset().union(*part)
    assert items >= set(keep)
    assert all(whole.nodes[itemset] == facts for itemset, facts in part.nodes(data=True))
    frequent = {itemset for itemset, is_frequent in whole.nodes(data="frequent") if is_frequent}
    assert {itemset for itemset in frequent if itemset <= items} == frequent & set(part)
    assert len(part) < len(whole)
