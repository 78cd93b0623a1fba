"""Every answer is about the list that the person sees, also where popular items stand in for it."""

import pandas as pd
import pytest

import rulerec as rr


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


def shown(model, who):
    return rr.offer(model, who).items["item_id"].tolist()


@pytest.mark.parametrize("settings", [rr.NRR(), rr.WeightedNRR(penalty=80)], ids=["nrr", "weighted"])
def test_what_is_said_to_leave_the_list_is_not_on_it(shop, settings):
    model, found = settings.fit(shop), 0
    for user in [1194, *shop.user_ids[:20]]:
        for item in model.recommend(user)["item_id"][::5]:
            answer = model.counterfactual(user, item, budget=20)
            if answer.remove:
                found += 1
                assert len(answer.edited.liked) > 0
                assert item not in shown(model, answer.edited)
                moves = model.with_fallback().what_if(answer.edited).items.set_index("item_id")["move"]
                assert moves[item] == "gone"
                assert moves.index[moves != "gone"].tolist() == shown(model, answer.edited)
    assert found >= 5


def test_every_call_knows_of_the_fallback(shop):
    model = rr.NRR(rr.Apriori(1), min_count=99).fit(shop).with_fallback()
    user = shop.user_ids[0]
    popular = rr.Popular().fit(shop).recommend(user, reasons=True)
    listed = model.recommend(user, reasons=True)
    pd.testing.assert_frame_equal(listed, popular.assign(source="popular"))
    assert model.recommend_all(users=[user])["item_id"].tolist() == listed["item_id"].tolist()
    assert rr.compare({"nrr": model}, user)["item_id"].tolist() == listed["item_id"].tolist()

    item, score, reason = listed.loc[0, ["item_id", "score", "reason"]]
    why = model.explain(user, item)
    assert (why.score, why.reason, why.by_neighbor()["contribution"].sum()) == (score, reason, score)
    assert model.why_not(user, item).cause == "listed"
    assert "simply what is most common" in model.why_not(user, listed["item_id"][5], n=2).reason
    assert "for being common" in str(model.counterfactual(user, item, budget=5))


def test_rules_that_block_a_whole_list_leave_popular_items(shop):
    model, visitor = rr.NRR().fit(shop), shop.profile().like("P001", "P002", "P003")
    rule = rr.BusinessRule("Sold out", "block", model.recommend(visitor, 1000)["item_id"].tolist())
    offer = rr.offer(model.with_rules([rule]), visitor)
    assert set(offer.items["source"]) == {"popular"}
    assert "business rules keep out" in offer.note


def test_where_nothing_is_found_the_likes_that_lower_it_most_are_given():
    model = rr.NRR().fit(rr.load_sample("movies"))
    item = model.recommend(42)["item_id"][0]
    answer = model.counterfactual(42, item, budget=1)
    assert answer.status == "not_found"
    assert len(answer.lowering) > 1
    assert answer.lowering["title"][0] in str(answer)
    assert answer.lowering["rank_after"].is_monotonic_decreasing
    for like, _, rank, score in answer.lowering.itertuples(index=False):
        numbers = model.why_not(answer.profile.without(like), item).numbers
        assert (numbers["rank"], numbers["score"]) == (rank, score)
        assert rank > answer.rank_before or score < answer.score_before


def test_an_only_like_is_no_counterfactual(shop):
    model, visitor = rr.WeightedNRR(penalty=80).fit(shop), shop.profile().like("P001")
    answer = model.counterfactual(visitor, model.recommend(visitor)["item_id"][0])
    assert (answer.status, answer.remove) == ("impossible", [])
    assert "just one purchase" in str(answer)


def test_those_who_share_everything_are_not_called_strangers():
    rows = [(user, item) for user, items in enumerate(["abc", "abc", "ab"]) for item in items]
    ratings = rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id"]))
    for model in rr.NRR().fit(ratings), rr.UserKNN().fit(ratings):
        assert "2 users have something in common with you" in model.why_not(2, "c").reason
        assert "Nobody has a like in common" in model.why_not(ratings.profile(), "c").reason
        assert shown(model, 2) == ["c"]
    assert rr.NRR(similarity="cosine").fit(ratings).recommend(2)["item_id"].tolist() == ["c"]
    assert rr.WeightedNRR().fit(ratings).recommend(2)["item_id"].tolist() == ["c"]
