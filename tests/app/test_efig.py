"""The EFIG page, and its choice of a rule set, which the Rules page shares."""

import io
import json
import re

import pandas as pd
import pytest
from app_text import button, page_text

import rulerec as rr
from rulerec.ui.common import downloads


def drawn_labels(app):
    (graph,) = [part for part in app.get("bidi_component") if part.proto.component_name == "rulerec_graph"]
    return [node["label"] for node in json.loads(graph.proto.json)["graph"]["nodes"]]


@pytest.fixture(scope="module")
def from_a_neighbor(fitted):
    """An item of user 42 under NRR whose largest term comes from a neighbor's rule set, and that term."""
    model = fitted("nrr")
    terms = ((item_id, model.explain(42, item_id).rows[0]) for item_id in model.recommend(42, 50)["item_id"])
    return next((item_id, row) for item_id, row in terms if row.scope == "neighbor")


def test_personal_rules_open_on_the_papers_graph_of_the_neighborhood(open_app, fitted):
    model = fitted("weighted")
    why = model.explain(42, model.recommend(42)["item_id"][1])
    app = open_app("efig", user=42, item=why.item_id)
    graph = fitted("nrr").efig(42)
    added = sum(not frequent for _, frequent in graph.nodes(data="frequent"))
    assert f"of {len(graph):,} itemsets ({len(graph) - added:,} frequent, {added:,} added)" in page_text(app)
    assert why.lead in page_text(app)
    assert app.selectbox(key="link_method").value == "weighted"
    assert any(count < needs for count, needs in counts_and_thresholds(app))


def test_a_visitor_without_likes_gets_everyones_graph(open_app):
    assert "this is everyone’s. Among all 671 viewers" in page_text(open_app("efig", visitor=1))


def counts_and_thresholds(app):
    found = (re.search(r"(\d+) of \d+ · needs (\d+)", label) for label in drawn_labels(app))
    return [(int(match[1]), int(match[2])) for match in found if match]


def test_an_item_that_wins_on_popularity_says_so(open_app, fitted):
    model = fitted("nrr")
    best = rr.walk(
        model.efig(515), model.profile(515).likes, exclude=model.profile(515).to_frame()["item_id"]
    )
    item_id = best.loc[best["antecedents"] == frozenset(), "item_id"].iloc[0]
    app = open_app("efig", user=515, method="nrr", owner="own", item=item_id)
    assert "wins on popularity" in page_text(app)
    assert sum("Wins on popularity" in label for label in drawn_labels(app)) == 1


@pytest.mark.parametrize("lost", [0, 1])
def test_expanding_draws_larger_itemsets_of_the_node(open_app, lost):
    def with_both(app):
        return {label for label in drawn_labels(app) if "The Matrix" in label and "Batman Begins" in label}

    app = open_app("efig", user=515, method="nrr", owner="own", lost=lost, node=[2571, 33794])
    before = with_both(app)
    assert len(with_both(button(app, "Expand from here").click().run()) - before) > 3


def test_titles_keep_what_tells_them_apart(open_app):
    labels = drawn_labels(open_app("efig", user=515, method="nrr", owner="own", item=7153))
    assert any(
        "The Lord of the Rings: The Return of the King" in label.replace("\n", " ") for label in labels
    )


def test_a_rule_set_too_large_to_browse_is_drawn_in_part(open_app):
    app = open_app("efig", data="supermarket", user=1)
    assert "its exact part among" in page_text(app)
    assert any("★" in label for label in drawn_labels(app))


def test_it_opens_on_the_rule_set_that_contributes_most_and_rules_follows(open_app, from_a_neighbor):
    item_id, row = from_a_neighbor
    app = open_app("efig", user=42, method="nrr", item=item_id)
    assert f"{row.count} of the 30 viewers most like User {row.user_id}" in page_text(app)
    assert app.switch_page("pages/rules.py").run().query_params["owner"] == f"of:{row.user_id}"


def test_another_item_forgets_the_rule_set(open_app):
    app = open_app("efig", user=42, method="nrr", owner="everyone")
    app.selectbox(key="link_item").select_index(1).run()
    assert app.query_params["owner"] != "everyone"


def test_it_counts_the_rules_that_the_fig_loses(open_app, fitted):
    model = fitted("nrr")
    frequent = set(model.itemsets(42).to_frame()["itemsets"])
    rules = model.rules(42)
    lost = sum(side not in frequent for side in rules["antecedents"])
    assert lost > 0
    app = open_app("efig", user=42, method="nrr", owner="own", lost=1)
    assert f"{lost:,} of {len(rules):,} rules start from an added itemset" in page_text(app)


def test_the_added_itemsets_can_be_downloaded(open_app, fitted, monkeypatch):
    offered = {}
    monkeypatch.setattr(downloads, "menu", lambda key, files, label: offered.update(files))
    open_app("efig", user=42, method="nrr", owner="own")
    saved = pd.read_csv(io.BytesIO(offered["The added itemsets as CSV"][1]()))
    added = [node for node in fitted("nrr").efig(42).nodes.values() if not node["frequent"]]
    assert saved["count"].tolist() == sorted((node["count"] for node in added), reverse=True)
    assert (saved["count"] < saved["threshold"]).all()
