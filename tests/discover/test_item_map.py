import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.discover.item_map import group_table

THEMES = {
    "Hot water bottle": [
        "FOX HOT WATER BOTTLE",
        "HOT WATER BOTTLE KEEP CALM",
        "RED HOT WATER BOTTLE",
        "OWL HOT WATER BOTTLE",
    ],
    "Lunch bag": ["LUNCH BAG CARS", "LUNCH BAG SKULL", "WOODLAND LUNCH BAG"],
}


def ratings_of(baskets, items=None):
    lines = pd.DataFrame({"user_id": range(len(baskets)), "item_id": baskets}).explode("item_id").dropna()
    return rr.Ratings.from_frame(lines, items)


def planted(groups, per_group=60):
    rng = np.random.default_rng(0)
    return [[item for item in group if rng.random() < 0.7] for group in groups for _ in range(per_group)]


def members(graph):
    return {
        name: {node for node, group in graph.nodes("group") if group == number}
        for number, name in graph.graph["groups"].items()
    }


def test_planted_groups_are_found_and_named_after_their_members():
    groups = [*THEMES.values(), ["nails", "glue"]]
    graph = rr.item_map(ratings_of([*planted(groups), ["loner"]]))
    names = list(graph.graph["groups"].values())
    assert list(members(graph).values()) == [*map(set, groups), {"loner"}]
    assert names[:2] == list(THEMES)
    assert set(names[2].split(" and ")) == {"nails", "glue"}
    assert group_table(graph)["items"].tolist() == [4, 3, 2, 1]


def test_one_shared_word_is_no_name_but_chooses_the_member_that_stands_for_the_group():
    groups = [["milk", "canned corn", "canned peas", "canned ham"], ["dry pasta", "dry beans", "rice, dry"]]
    baskets = planted(groups) + 10 * [["milk", "canned peas"]] + 10 * [["milk"], ["dry beans"]]
    assert set(members(rr.item_map(ratings_of(baskets)))) == {"canned peas and more", "dry beans and more"}


def test_a_shared_category_names_a_group():
    items = pd.DataFrame(
        {"item_id": range(6), "title": list("abcdef"), "genre": ["Horror"] * 3 + ["Western"] * 3}
    )
    graph = rr.item_map(ratings_of(planted([[0, 1, 2], [3, 4, 5]]), items))
    assert members(graph) == {"Horror": {0, 1, 2}, "Western": {3, 4, 5}}


def test_each_item_is_linked_to_its_strongest_partners_by_the_same_test_as_rules():
    ratings = rr.load_sample("shop")
    graph = rr.item_map(ratings, 40)
    held = pd.DataFrame(ratings.likes.toarray(), columns=ratings.item_ids)
    assert min(count for _, count in graph.nodes("count")) == held.sum().nlargest(40).min()
    related = rr.related(ratings, n=100).set_index(["source_id", "item_id"])
    related = related[related.index.isin(list(graph), "item_id")]
    spreads = held.std(ddof=0) * len(held) ** 0.5
    for first, second, link in graph.edges(data=True):
        row = related.loc[first, second]
        assert link["count"] == (held[first] * held[second]).sum()
        assert (link["expected"], link["verdict"]) == (pytest.approx(row["expected"]), row["verdict"])
        assert link["weight"] == pytest.approx(
            (row["count"] - row["expected"]) / spreads[first] / spreads[second]
        )
    for node in graph:
        rows = related.loc[node].query("verdict != 'could be chance'")
        strongest = ((rows["count"] - rows["expected"]) / spreads[rows.index]).nlargest(3)
        assert set(strongest.index) <= set(graph[node])


def test_the_table_of_groups_lists_every_member_and_a_fee_is_none():
    graph = rr.item_map(ratings_of(planted([[*"abcdefg", "POSTAGE"], list("hijklmno")])))
    assert [len(titles.split(" · ")) for titles in group_table(graph)["members"]] == [8, 7]


def test_no_group_of_the_movies_is_named_after_two_of_its_films():
    names = rr.item_map(rr.load_sample("movies")).graph["groups"].values()
    assert all(name[:2] in ("19", "20") for name in names)


def test_the_same_data_gives_the_same_map_whatever_a_caller_does_to_theirs():
    baskets = planted([list("abcd"), list("defg"), list("ghij")])
    ratings = ratings_of(baskets)
    spoiled = rr.item_map(ratings)
    spoiled.graph["groups"].clear()
    spoiled.nodes["a"]["group"] = 9
    assert members(rr.item_map(ratings)) == members(rr.item_map(ratings_of(baskets[::-1]))) != {}


def test_one_item_is_a_map_too_and_too_many_are_refused():
    assert list(rr.item_map(ratings_of([["tea"]]))) == ["tea"]
    with pytest.raises(rr.SettingError, match="3,000 or less"):
        rr.item_map(ratings_of([["tea"]]), 5000)
