"""The EFIG page, and its choice of a rule set, which the Rules page shares."""

import json

import pytest
from app_text import button, page_text

from rulerec.core.wording import percent


def drawn_labels(app):
    (graph,) = [part for part in app.get("bidi_component") if part.proto.component_name == "rulerec_graph"]
    return [node["label"] for node in json.loads(graph.proto.json)["graph"]["nodes"]]


@pytest.fixture(scope="module")
def from_a_neighbor(fitted):
    """An item of user 42 under NRR whose largest term comes from a neighbor's rule set, and that term."""
    model = fitted("nrr")
    terms = ((item_id, model.explain(42, item_id).rows[0]) for item_id in model.recommend(42, 50)["item_id"])
    return next((item_id, row) for item_id, row in terms if row.scope == "neighbor")


def test_personal_rules_draw_the_pairs_that_carry_the_item(open_app, fitted):
    model = fitted("weighted")
    why = model.explain(42, model.recommend(42)["item_id"][0])
    starred = [label.split("★ ")[1] for label in drawn_labels(open_app("efig", user=42)) if "★" in label]
    assert starred == [
        f"{row.neighbor_count} of 200 · adds {percent(row.contribution / why.score)}"
        for row in [row for row in why.rows if row.relation == "liked"][:7]
    ]


def test_one_threshold_adds_no_nodes_and_the_papers_are_one_click_away(open_app):
    app = open_app("efig", user=42, method="weighted")
    assert "the EFIG adds no nodes" in page_text(app)
    button(app, "Show the paper’s thresholds").click().run()
    assert app.radio(key="link_method").value == "nrr"
    assert "most like User" in page_text(app)
    assert "rules start from an added itemset" in page_text(app)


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
    assert f"{lost:,} rules" in page_text(app)
    confident = sum(side not in frequent for side in model.rules(42, 0.9)["antecedents"])
    app = open_app("efig", user=42, method="nrr", owner="own", lost=1, least_rule_confidence=0.9)
    assert f"Filtered: {confident:,} rule" in page_text(app)


def test_the_added_itemsets_can_be_filtered_by_item(open_app, fitted):
    graph = fitted("nrr").efig(42)
    added = [itemset for itemset, frequent in graph.nodes(data="frequent") if not frequent]
    item_id = min(added[0])
    app = open_app("efig", user=42, method="nrr", owner="own", lost=1, lost_view="itemsets", holding=item_id)
    counts = sorted((graph.nodes[itemset]["count"] for itemset in added if item_id in itemset), reverse=True)
    assert app.dataframe[-1].value["count"].tolist() == counts[:200]
    assert f"of {len(counts):,} added itemsets" in page_text(app)
