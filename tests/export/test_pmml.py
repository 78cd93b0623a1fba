"""PMML4S, a Java reader that owes nothing to this project, must find the same rules."""

import os
import shutil

import pandas as pd
import pytest
from pypmml import Model

import rulerec as rr
from rulerec.export.pmml import pmml_bytes

pytestmark = pytest.mark.skipif(not shutil.which("java") and "CI" not in os.environ, reason="needs Java")


@pytest.fixture(scope="module", autouse=True)
def stop_java():
    yield
    Model.close()


def test_an_independent_reader_finds_the_same_rules(tmp_path):
    baskets = [["milk, 2%", "007", '<a "b">'], ["milk, 2%", "007"], ["007", "thé & co"], ["7", "007"], ["7"]]
    frame = pd.DataFrame({"user_id": range(5), "item_id": baskets}).explode("item_id")
    ratings = rr.Ratings.from_frame(frame, pd.DataFrame({"item_id": ["007"], "title": ["Bond"]}))
    rules = rr.mine(ratings, rr.Apriori(0.2)).rules()
    rr.write_rules(rules, path := tmp_path / "rules.pmml", ratings)

    model = Model.fromFile(str(path))
    read = model._java_model
    items = {item.id(): item.value() for item in read.items()}
    itemsets = {}
    for itemset in read.itemsets():
        members = itemset.itemRefs().toList()
        itemsets[itemset.id()] = frozenset(items[members.apply(at).itemRef()] for at in range(members.size()))
    found = [
        [itemsets[r.antecedent()], itemsets[r.consequent()], r.support(), r.confidence(), r.lift().get()]
        for r in read.associationRules()
    ]
    assert (model.version, model.modelElement, read.numberOfTransactions()) == ("4.4", "AssociationModel", 5)
    assert found == rules[["antecedents", "consequents", "support", "confidence", "lift"]].to_numpy().tolist()
    assert {item.value(): item.mappedValue().get() for item in read.items()}["007"] == "Bond"


def test_no_rules_make_a_model_too():
    content = pmml_bytes(rr.mine([["a"], ["b"]], rr.Apriori(1)).rules())
    assert Model.fromString(content.decode())._java_model.numberOfRules() == 0
