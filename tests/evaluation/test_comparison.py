import pytest

import rulerec as rr
from rulerec.evaluation.comparison import agreement


def test_the_lists_are_each_models_own(ratings):
    models = {"popular": rr.Popular().fit(ratings), "random": rr.Random().fit(ratings)}
    lists = rr.compare(models, 3, n=30)
    own = {name: model.recommend(3, 30)["item_id"].tolist() for name, model in models.items()}
    shared = set(own["popular"]) & set(own["random"])
    likes = ratings.to_frame().groupby("item_id")["liked"].sum()

    assert lists["item_id"].tolist() == own["popular"] + own["random"]
    assert set(lists["item_id"][lists["lists"] == 2]) == shared != set()
    assert lists["liked_by"][lists["model"] == "popular"].mean() == pytest.approx(
        likes[own["popular"]].mean() / ratings.n_users
    )
    assert agreement(lists, 2) == (f"Of {60 - len(shared)} different items, {len(shared)} are on both lists.")


def test_empty_lists_compare(ratings):
    models = {"nrr": rr.NRR().fit(ratings), "knn": rr.UserKNN().fit(ratings)}
    assert agreement(rr.compare(models, ratings.profile()), 2).startswith("None")


def test_models_of_different_data_are_refused(ratings):
    with pytest.raises(rr.SettingError, match="different data"):
        rr.compare({"a": rr.Popular().fit(ratings), "b": rr.Popular().fit(rr.load_sample("toy"))}, 1)


def test_only_what_a_rule_brings_onto_a_list_is_kept_out_of_the_agreement(ratings):
    popular = rr.Popular().fit(ratings)
    first, second, third, *_, last = popular.recommend(3, 12)["item_id"]
    rules = [rr.BusinessRule("New", "suggest", [last]), rr.BusinessRule("Up", "boost", [second], factor=5)]
    lists = rr.compare({"one": popular.with_rules(rules), "other": popular.with_rules(rules)}, 3, n=3)
    assert lists[["item_id", "listed_by", "lists"]][:3].to_numpy().tolist() == [
        [last, "rule", 0],
        [second, "method", 2],
        [first, "method", 2],
    ]
    assert third not in set(lists["item_id"])
    assert agreement(lists, 2) == (
        "Of 2 different items, 2 are on both lists. What business rules promote is not counted."
    )
