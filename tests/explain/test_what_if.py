import oracle
import pandas as pd
import pytest

import rulerec as rr

MODELS = [
    rr.NRR(n_learn=6, n_predict=8),
    rr.GlobalRules(rr.Apriori(0.1)),
    rr.WeightedNRR(penalty=5, n_neighbors=8),
    rr.UserKNN(8),
    rr.Popular(),
]


def moves(before, after):
    def move(entry):
        if entry not in before or entry not in after:
            return "new" if entry in after else "gone"
        gain = before.index(entry) - after.index(entry)
        return "up" if gain > 0 else "down" if gain else "same"

    return [(entry, move(entry)) for entry in dict.fromkeys(after + before)]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_frames_agree_with_asking_twice(model):
    ratings = oracle.as_ratings(oracle.random_table(2, 40, 20))
    model = model.fit(ratings).with_rules([rr.BusinessRule("Ours", "suggest", 20, if_likes=6, rank=2)])
    for user in range(1, 7):
        stored = ratings.profile(user)
        edited = stored.without(stored.likes[0]).like(*model.recommend(user, 1)["item_id"])
        change = model.what_if(edited, n=4)
        lists = [model.recommend(who, 4)["item_id"].tolist() for who in (stored, edited)]
        assert list(zip(change.items["item_id"], change.items["move"], strict=True)) == moves(*lists)
        assert change.items["rank_after"].dropna().tolist() == list(range(1, len(lists[1]) + 1))
        sums = change.rules.groupby("item_id")[["contribution_before", "contribution_after"]].sum()
        for item, *contributions in sums.itertuples():
            assert contributions == pytest.approx(
                [model.explain(who, item).score for who in (stored, edited)]
            )
        if hasattr(model, "neighbors"):
            old, new = (model.neighbors(who) for who in (stored, edited))
            expected = moves(old["user_id"].tolist(), new["user_id"].tolist())
            assert list(zip(change.neighbors["user_id"], change.neighbors["move"], strict=True)) == expected
            assert change.neighbors["similarity_after"].dropna().tolist() == new["similarity"].tolist()
        else:
            assert change.neighbors.empty


def test_a_visitor_starts_from_nothing_or_from_a_given_profile():
    toy = rr.load_sample("toy")
    model, picks = rr.NRR().fit(toy), toy.profile().like("Item1", "Item3")
    change = model.what_if(picks)
    assert {*change.items["move"], *change.neighbors["move"], *change.rules["move"]} == {"new"}
    assert pd.isna(change.items["rank_before"]).all()
    assert str(model.what_if(picks, before=picks)) == "The top 10 stays as it is."
    assert model.what_if(toy.profile()).rules.empty


def test_the_edits_are_put_in_words():
    ratings = oracle.as_ratings({1: {"a": 5, "b": 2}, 2: {"c": 1}})
    change = rr.Popular().fit(ratings).what_if(ratings.profile(1).without("a").rate("b", 4).rate("c", 2.5))
    assert change.edits == ["Took back a", "Rated b 4 instead of 2", "Rated c 2.5"]
