"""What every reason promises, held against plain sets of likes, for many users of each sample."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import rulerec as rr
from rulerec.discover.chance import Chance
from rulerec.models.registry import METHODS

COUNTS = re.compile(
    r"(?P<part>[\d.,]+%?|None) of the (?P<group>[\d,]+) \w+ "
    r"(?:(?P<near>most like your?s?)|in the data|(?:who|that) \w+ (?P<left>.+?) also) \w+ (?:it|this)"
    r"(?:, against (?P<usual>[\d.]+)% of (?:everyone|all \w+))?\."
)


@cache
def sample(name):
    return (
        rr.load_sample("supermarket").before("2017-01-04").by_order()
        if name == "orders"
        else rr.load_sample(name)
    )


@cache
def fans_of(ratings):
    liked = ratings.to_frame().query("liked")
    return defaultdict(set, liked.groupby("item_id")["user_id"].agg(set))


def verdict(ratings, like, item):
    """What the Rules page calls the pair."""
    return Chance.of(ratings).pairs([ratings.item_index(like)], [ratings.item_index(item)]).verdict[0]


def holds(ratings, like, item):
    return verdict(ratings, like, item) in ("solid", "likely")


def check_counts(model, why, said):
    """The people in the sentence, found afresh, are as many as it says, and are the people shown."""
    ratings, fans = model.ratings, fans_of(model.ratings)
    size = int(said["group"].replace(",", ""))
    if said["near"]:
        group = set(model.neighbors(why.profile)["user_id"][:size])
    else:
        group = set(ratings.user_ids).intersection(*(fans[like] for like in why.quote.antecedents))
    liking = group & fans[why.item_id]
    assert len(group) == size
    if said["part"].endswith("%"):
        assert float(said["part"][:-1]) == pytest.approx(100 * len(liking) / size, rel=0.051)
    else:
        assert said["part"] == (f"{len(liking):,}" if liking else "None")
    usual = len(fans[why.item_id]) / ratings.n_users
    assert not said["usual"] or float(said["usual"]) == pytest.approx(100 * usual, rel=0.051)

    shown = why.people().query("has_antecedents")
    assert (set(shown["user_id"]), set(shown["user_id"][shown["likes_item"]])) == (group, liking)
    assert why.thin == (len(liking) < 5)
    if said["left"] or re.match(r"Popular with \w+ (who|that|like)|Chosen by|Common in|Found in", why.reason):
        assert len(liking) / size > usual


def check_likes(model, why):
    """It names the likes that give most among those that give 8% by a sound rule, and no others."""
    ratings, likes = model.ratings, set(why.profile.likes)
    parts = why.by_item().query("kind == 'item'")[["item_id", "contribution"]].values
    gives = {like: part for like, part in parts if like in likes and part >= 0.08 * why.score - 1e-9}
    causes = [like for like in gives if holds(ratings, like, why.item_id)]
    sound = [gives[like] for like in causes]
    named = [gives[like] for like in why.named_likes]
    assert all(holds(ratings, like, why.item_id) for like in why.named_likes)
    assert named == pytest.approx(sound[: len(named)])
    if why.lead.startswith("Because"):
        second = next((like for like in causes if like != why.named_likes[0]), None)
        is_short = sum(len(ratings.label(like)) for like in causes[:2]) <= 64
        is_second_large = len(sound) > 1 and sound[1] >= sound[0] / 2 and is_short
        assert len(named) == 1 + (is_second_large and verdict(ratings, second, why.item_id) == "solid")
        assert all(ratings.label(like) in why.lead for like in why.named_likes)
    elif why.quote.kind == "popular" and not any(term.base for term in why.rows):
        assert not sound


def check_taste(model, why):
    """At least half of the item's fans among the neighbors have a like that is named as the shared taste."""
    ratings, fans = model.ratings, fans_of(model.ratings)
    near = set(why.people().query("likes_item")["user_id"])
    tastes = why.lead.partition("share your taste for ")[2]
    for like in why.profile.likes:
        if ratings.label(like).endswith(")") and ratings.label(like) in tastes:
            assert len(near & fans[like]) >= len(near) / 2
            assert holds(ratings, like, why.item_id)


def check_user(model, user):
    """Yields the first word of each reason, having checked it."""
    for item, reason in model.recommend(user, 6, reasons=True)[["item_id", "reason"]].values[::2]:
        why = model.explain(user, item)
        assert why.reason == reason
        assert why.quote.scope != "neighbor"
        if why.quote.kind not in ("trend", "repeat") and "The one " not in reason:
            check_counts(model, why, COUNTS.search(why.detail))
        check_likes(model, why)
        check_taste(model, why)
        assert 0 < len(why.customer_reason) < 90
        yield reason.split()[0]


@pytest.mark.parametrize("key", ["weighted", "nrr", "global", "knn", "popular"])
@pytest.mark.parametrize("name", ["movies", "shop", "supermarket", "orders", "toy"])
def test_reasons_can_be_defended(name, key):
    ratings, method = sample(name), METHODS[key]
    chosen = method.chosen("supermarket" if name == "orders" else name)
    model = replace(method.default(ratings, name)).fit(ratings, chosen=chosen).with_fallback()
    users = np.random.default_rng(0).permutation(ratings.user_ids)[: 3 if key == "popular" else 12]
    openings = Counter(word for user in users for word in check_user(model, user))
    assert openings.total() >= len(users)
    if key == "weighted" and name in ("movies", "shop"):
        assert openings["Because"] > openings.total() / 3
    if (name, key) == ("movies", "nrr"):
        assert openings["Popular"] > openings.total() / 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("movies", "you liked .* viewers who liked"),
        ("shop", "you bought .* customers who bought"),
        ("orders", r"your \w+ holds .* that hold .* of all \w+"),
    ],
)
def test_the_words_fit_the_data(name, words):
    ratings = sample(name)
    model = rr.WeightedNRR(penalty=100).fit(ratings.without_times())
    reasons = model.recommend_all(users=ratings.user_ids[:100], reasons=True)["reason"]
    assert reasons.str.match(f"Because {words}").any()


def test_a_row_is_given_by_its_number_or_as_it_is():
    why = rr.Popular().fit(sample("toy")).explain("User1", "Item8")
    assert why.sentence(0) == why.sentence(why.rows[0]) == "3 of the 6 users in the data liked it."
    for wrong in (1, -1, 0.5, "first"):
        with pytest.raises(rr.SettingError, match="row"):
            why.people(wrong)


def test_nobody_is_behind_a_score_without_terms():
    people = rr.Popular().fit(sample("toy")).explain("User1", "Item1").people()
    assert people.empty and list(people) == ["user_id", "has_antecedents", "likes_item"]


def test_a_source_shows_counts_among_ones_own_neighbors_or_everyone():
    why = rr.NRR().fit(sample("movies")).explain(42, 593)
    sources = why.sources()
    assert sources[0].row == why.quote
    for source in sources[:5]:
        people = why.people(source.row).query("has_antecedents")
        assert source.row.scope != "neighbor"
        assert (people["likes_item"].sum(), len(people)) == (source.row.count, source.row.antecedent_count)
