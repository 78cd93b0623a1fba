import pytest

import rulerec as rr


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


@pytest.mark.parametrize("kind", [rr.NRR, rr.GlobalRules, rr.UserKNN])
def test_without_likes_the_popular_items_are_offered_as_such(shop, kind):
    popular = rr.Popular().fit(shop).recommend(shop.profile(), 5)["item_id"].tolist()
    rules = [rr.BusinessRule("No", "block", popular[0]), rr.BusinessRule("Ours", "suggest", "P100", rank=2)]
    offer = rr.offer(kind().fit(shop).with_rules(rules), shop.profile(), 4)
    assert not offer.personal
    assert "popular with everyone" in offer.note
    assert offer.items["item_id"].tolist() == [popular[1], "P100", *popular[2:4]]
    assert offer.items["source"].tolist() == ["popular", "business", "popular", "popular"]


def test_the_note_fades_as_likes_come(shop):
    model, picks = rr.NRR().fit(shop), rr.starters(shop.profile(), 3)["item_id"]
    first, third = (rr.offer(model, shop.profile().like(*picks[:n])) for n in (1, 3))
    assert first.personal
    assert "1 purchase to go on" in first.note
    assert (third.note, set(third.items["source"])) == ("", {"personal"})
    assert third.items.drop(columns="source").equals(model.recommend(shop.profile().like(*picks)))


def test_likes_that_lead_nowhere_are_named(shop):
    offer = rr.offer(rr.NRR(rr.Apriori(1), min_count=99).fit(shop), shop.user_ids[0])
    assert offer.note.startswith("As your purchases lead to nothing yet")
    assert set(offer.items["source"]) == {"popular"}


def test_starters_reach_more_people_than_the_best_sellers():
    movies = rr.load_sample("movies")

    def reached(item_ids):
        return (movies.likes[:, [movies.item_index(item) for item in item_ids]].sum(axis=1) > 0).sum()

    picks = rr.starters(movies.profile(), 12)["item_id"]
    assert picks.nunique() == 12
    assert reached(picks) > reached(rr.Popular().fit(movies).recommend(movies.profile(), 12)["item_id"])
    assert picks[0] not in set(rr.starters(movies.profile().like(picks[0]), 12)["item_id"])


def test_someone_who_rated_everything_gets_nothing():
    toy = rr.load_sample("toy")
    everything = toy.profile().like(*toy.item_ids)
    assert rr.starters(everything).empty
    assert "nothing left" in rr.offer(rr.NRR().fit(toy), everything).note


def test_an_offer_needs_a_model(shop):
    with pytest.raises(rr.SettingError, match="fitted model"):
        rr.offer(shop, shop.profile())
