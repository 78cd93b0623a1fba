import io
import json
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import apriori, association_rules
from mlxtend.preprocessing import TransactionEncoder
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.export.graphml import graphml_bytes
from rulerec.export.pmml import pmml_bytes
from rulerec.export.tables import table_bytes

FORMATS = ["csv", "xlsx", "parquet", "json"]
AWKWARD = [
    "007",
    "7",
    "=1+1",
    "+x",
    "-y",
    "@z",
    "'=q",
    "NA",
    'a "b"',
    "a\nb",
    "a + b",
    "<&>",
    " é ",
    "_x000D_",
    "x;=1+1;",
]
# Only c has a low minimum, so {a, b, c} is frequent and {a, b} is not.
LOST_SUBSET = [["a", "b", "c"], ["a"], ["a"], ["b"], ["b"]], rr.ItemSupports({"c": 0.2}, default=0.6)


def random_baskets(items, seed=0):
    rng = np.random.default_rng(seed)
    return [[item for item in items if rng.random() < 0.5] for _ in range(21)]


def in_one_order(frame):
    sides = [name for name in ("antecedents", "consequents", "itemsets") if name in frame]
    return frame.sort_values(sides, key=lambda side: side.map(lambda s: str(sorted(s))), ignore_index=True)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    ("baskets", "length", "count"),
    [
        ([["milk, 2%", "tea"]] * 2, 3, 2),
        ([list(range(12))] * 2, 2, 132),
        ([AWKWARD] * 2, 2, len(AWKWARD) * (len(AWKWARD) - 1)),
        ([[7, "007", 2.5, 10**30]], 2, 12),
        ([["a"], ["b"]], 2, 0),
    ],
)
def test_every_rule_reads_back_unchanged(tmp_path, format, baskets, length, count):
    rules = rr.mine(baskets, rr.Apriori(0.5), length).rules()
    rr.write_rules(rules, path := tmp_path / f"rules.{format}")
    back = rr.read_rules(path)
    assert len(back) == count
    if count or format != "json":  # an empty array has no column names
        assert_frame_equal(back, rules, check_exact=True)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.text(min_size=1, max_size=6) | st.integers(), min_size=3, max_size=5, unique=True),
    st.sampled_from(FORMATS),
    st.integers(0, 99),
)
def test_any_names_and_measures_read_back(items, format, seed):
    found = rr.mine(random_baskets(items, seed), rr.Apriori(0.1))
    for frame in found.rules(include_empty=True), found.to_frame(marks=True):
        assert_frame_equal(rr.read_rules(io.BytesIO(table_bytes(frame, format))), frame, check_exact=True)


@pytest.mark.parametrize("format", FORMATS)
def test_titles_go_along_and_read_back(tmp_path, format):
    ratings = rr.Ratings.from_frame(
        pd.DataFrame({"user_id": 1, "item_id": [1, 2, 3]}),
        pd.DataFrame({"item_id": [1, 2, 3], "title": ["=1+1", "'-x", "1917"]}),
    )
    rules = rr.mine(ratings, rr.Apriori(1), 2).rules()
    rr.write_rules(rules, path := tmp_path / f"rules.{format}", ratings)
    back = rr.read_rules(path)
    assert back["antecedent_titles"].tolist() == [ratings.join_labels(left) for left in rules["antecedents"]]
    assert_frame_equal(back[rules.columns], rules)


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2\n", b"antecedents,consequents\ntea,milk\n", b"[1]", b"[{", b"PAR1x", b"\xff\xfe"],
)
def test_other_files_are_refused(content):
    with pytest.raises(rr.DataError, match="not a table of rules"):
        rr.read_rules(io.BytesIO(content))


def test_both_ways_with_mlxtend():
    baskets = random_baskets("abcde")
    encoder = TransactionEncoder().fit(baskets)
    theirs = apriori(pd.DataFrame(encoder.transform(baskets), columns=encoder.columns_), 0.1, True, 3)
    their_rules = association_rules(theirs, len(baskets), min_threshold=0)
    single = in_one_order(their_rules[their_rules["consequents"].map(len) == 1])
    ours = rr.mine(baskets, rr.Apriori(0.1))

    assert_frame_equal(in_one_order(rr.to_mlxtend(ours))[theirs.columns], in_one_order(theirs))
    assert_frame_equal(in_one_order(rr.to_mlxtend(ours.rules())), single)
    assert_frame_equal(in_one_order(rr.from_mlxtend(theirs, 21)), in_one_order(ours.to_frame()))
    assert_frame_equal(rr.from_mlxtend(single, 21), in_one_order(ours.rules()), check_exact=True)
    with pytest.raises(rr.SettingError, match="n_transactions"):
        rr.from_mlxtend(theirs, 20)


def test_weighted_rules_count_transactions_even_where_a_dislike_fired_them():
    ratings = rr.load_sample("movies")
    rules = rr.WeightedNRR(penalty=320.0).fit(ratings).rules(42, n=3)
    assert set(rules["relation"]) == {"liked", "rated"}
    likes = ratings.to_frame().query("liked")
    fans = likes.groupby("item_id")["user_id"].agg(set)
    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    confidences = [len(fans[left] & fans[right]) / len(fans[left]) for (left,), (right,) in sides]
    assert rr.to_mlxtend(rules)["confidence"].tolist() == pytest.approx(confidences)
    model = ElementTree.fromstring(pmml_bytes(rules)).find("{*}AssociationModel")
    assert model.get("numberOfTransactions") == str(ratings.n_users)
    written = [float(rule.get("confidence")) for rule in model.iterfind("{*}AssociationRule")]
    assert written == pytest.approx(confidences)


def test_mlxtend_finds_the_rule_whose_left_side_is_not_frequent():
    rules = association_rules(rr.to_mlxtend(rr.mine(*LOST_SUBSET)), 5, min_threshold=1)
    assert (frozenset("ab"), frozenset("c")) in zip(rules["antecedents"], rules["consequents"], strict=True)


@pytest.mark.parametrize("found", [rr.mine(*LOST_SUBSET), rr.mine([[*AWKWARD, 7, "\x01"]], rr.Apriori(1), 2)])
def test_graphml_holds_the_same_graph(found):
    efig = found.efig()
    back = nx.read_graphml(io.BytesIO(graphml_bytes(efig)))
    back = nx.relabel_nodes(back, {node: frozenset(json.loads(items)) for node, items in back.nodes("items")})
    assert set(back.edges) == set(efig.edges)
    assert {node: {key: back.nodes[node][key] for key in data} for node, data in efig.nodes.items()} == dict(
        efig.nodes
    )
    assert back.graph["transactions"] == found.n_transactions


def test_graphml_labels_are_titles(tmp_path):
    ratings = rr.Ratings.from_frame(
        pd.DataFrame({"user_id": 1, "item_id": [1, 2]}),
        pd.DataFrame({"item_id": [1, 2], "title": ["<b>", "M&M"]}),
    )
    rr.write_graphml(rr.mine(ratings, rr.Apriori(1)).efig(), path := tmp_path / "efig.graphml", ratings)
    assert {label for _, label in nx.read_graphml(path).nodes("label")} == {"<b>", "M&M", "<b> + M&M"}


def test_graphml_keys_are_named_as_gephi_reads_them():
    document = ElementTree.fromstring(graphml_bytes(rr.mine(*LOST_SUBSET).efig()))
    keys = [(key.get("id"), key.get("for"), key.get("attr.name")) for key in document.iterfind("{*}key")]
    assert [key for key in keys if key[0] != key[2]] == [("edgelabel", "edge", "label")]
    assert ("label", "node", "label") in keys
    assert len({key[0] for key in keys}) == len(keys)


def test_graphml_holds_the_item_map():
    graph = rr.item_map(rr.load_sample("shop"), 20)
    back = nx.read_graphml(io.BytesIO(graphml_bytes(graph)))
    nodes = {node["item"]: (node["label"], node["group"]) for node in back.nodes.values()}
    assert nodes == {item: (node["title"], node["group"]) for item, node in graph.nodes.items()}
    assert sorted(count for *_, count in back.edges(data="count")) == sorted(
        count for *_, count in graph.edges(data="count")
    )
    assert json.loads(back.graph["groups"]) == {
        str(group): name for group, name in graph.graph["groups"].items()
    }


def test_pmml_refuses_an_id_that_xml_cannot_hold():
    with pytest.raises(rr.DataError, match="XML forbids"):
        pmml_bytes(rr.mine([["a", "\x01"]], rr.Apriori(1)).rules())


def test_a_model_in_place_of_rules_or_ratings_is_named(tmp_path):
    model = rr.GlobalRules().fit(rr.load_sample("toy"))
    with pytest.raises(rr.SettingError, match="table of rules"):
        rr.write_rules(model, tmp_path / "rules.csv", model.ratings)
    with pytest.raises(rr.SettingError, match="Pass a Ratings"):
        rr.write_rules(model.rules(), tmp_path / "rules.csv", model)
    with pytest.raises(rr.SettingError, match="Pass a Ratings"):
        rr.write_graphml(model.efig(), tmp_path / "efig.graphml", model)
