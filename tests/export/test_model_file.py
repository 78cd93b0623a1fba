import io
import json
import zipfile
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.export import model_file
from rulerec.export.model_file import is_model_file, model_bytes, was_suggested

VERSION_1 = Path(__file__).with_name("version_1")


@pytest.fixture(scope="module")
def ratings():
    rng = np.random.default_rng(0)
    users, items = [*range(20), "007", "NA"], [*range(10), "007", "=x", "é"]
    rows = [
        (u, i, rng.integers(0, 6), rng.random() * 1e9) for u in users for i in items if rng.random() < 0.6
    ]
    table = pd.DataFrame(
        {
            "item_id": [0, "007", "=x"],
            "title": ["1917", "<b>", None],
            "year": pd.array([1917, None, 2000], "Int64"),
            "price": [0.1, np.nan, 1 / 3],
            "genres": pd.Categorical(["a|b", None, "b"]),
            "added": pd.to_datetime(["2020-01-02", None, "2021-03-04"], utc=True),
            "tags": [["x"], 5, "five"],
        }
    )
    frame = pd.DataFrame(rows, columns=["user_id", "item_id", "rating", "timestamp"])
    return rr.Ratings.from_frame(frame, table, like_threshold=3)


@pytest.fixture(scope="module")
def content(ratings):
    return model_bytes(rr.NRR().fit(ratings))


def rewritten(content, name, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file, "w") as new:
        for part in old.namelist():
            new.writestr(part, change(old.read(part)) if part == name else old.read(part))
    return file


@pytest.mark.parametrize(
    "model",
    [
        rr.NRR(rr.IMSApriori(0.3, 0.25, "max"), n_learn=np.int64(7), max_length=None, similarity="cosine"),
        rr.NRR(rr.AdaptiveSupport(5, 50), n_predict=4),
        rr.GlobalRules(rr.ItemSupports({"007": 0.1, 3: 0.2}, default=0.15)),
        rr.GlobalRules(rr.MSApriori(Fraction(1, 11), 0.5)),
        rr.WeightedNRR(),
        rr.WeightedNRR(penalty=12.5),
        rr.WeightedNRR(time_mix=rr.TimeMix(recency=0.2, trend=0.5)),
        rr.Trending(days=7),
        rr.BuyAgain(),
        rr.UserKNN(n_neighbors=5),
        rr.Popular(),
        rr.EASE(),
        rr.Random(seed=3),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_loaded_model_is_the_saved_one(tmp_path, ratings, model):
    rules = rr.BusinessRules([rr.BusinessRule("Push é", "boost", ["007"], factor=3)])
    saved = replace(model).fit(ratings).with_rules(rules)
    rr.save(saved, path := tmp_path / "model.rulerec")
    loaded = rr.load(path)
    assert (type(loaded), loaded.business_rules) == (type(saved), rules)
    assert repr(loaded) == repr(saved).replace("np.int64(7)", "7")
    assert loaded.chosen == saved.chosen
    assert_frame_equal(loaded.recommend_all(reasons=True), saved.recommend_all(reasons=True))
    assert model_bytes(loaded) == path.read_bytes()


def test_the_data_survives(ratings, content):
    loaded = rr.load(io.BytesIO(content)).ratings
    assert [(type(i), i) for i in loaded.user_ids] == [(type(i), i) for i in ratings.user_ids]
    assert_frame_equal(loaded.to_frame(), ratings.to_frame(), check_exact=True)
    assert_frame_equal(loaded.items, ratings.items, check_exact=True)
    assert (loaded.kind, loaded.like_threshold) == ("ratings", 3)


def test_version_1_still_loads():
    model = rr.load(VERSION_1 / "toy.rulerec")
    assert repr(model) == repr(rr.NRR(n_learn=3, n_predict=3))
    assert [rule.name for rule in model.business_rules] == ["Recalled"]
    assert model.recommend("User1")["title"].tolist() == ["Sixth"]
    unsteered = model.with_rules(None).recommend("User1")
    assert unsteered["score"].round(4).tolist()[:2] == [0.6667, 0.3849]
    assert (model.ratings.timestamps[1], model.ratings.items["year"][5]) == (1_000_001, 2006)


# What the first release listed from each of its files.
RELEASED_LISTS = json.loads((VERSION_1 / "lists.json").read_text())


@pytest.mark.parametrize("name", RELEASED_LISTS)
def test_version_1_of_each_model_gives_the_lists_it_gave(name):
    model = rr.load(VERSION_1 / f"{name}.rulerec")
    lists = model.recommend_all(3)
    assert lists["item_id"].tolist() == RELEASED_LISTS[name]["item_id"]
    assert lists["score"].tolist() == pytest.approx(RELEASED_LISTS[name]["score"], rel=1e-4)
    assert_frame_equal(rr.load(io.BytesIO(model_bytes(model))).recommend_all(3), lists)


def test_version_1_of_weighted_rules_takes_the_new_default_and_no_time_terms():
    usual, own = (rr.load(VERSION_1 / f"{name}.rulerec") for name in ("weighted", "weighted_own"))
    assert (usual.settings, usual.penalty_) == (rr.WeightedNRR().settings, 80.0)
    assert own.settings == rr.WeightedNRR(12.5, n_neighbors=7).settings
    assert usual.ratings.timestamps is not None and usual.time_mix_ == rr.TimeMix()
    timeless = rr.WeightedNRR(usual.penalty_).fit(usual.ratings.without_times())
    assert_frame_equal(usual.recommend_all(), timeless.recommend_all())
    assert not was_suggested(VERSION_1 / "weighted.rulerec")


@pytest.fixture(scope="module")
def shop():
    lines = [
        ("ann", "tea", "A1", 0, 2, 1.5),
        ("ann", "jam", "A1", 0, 1, 3.0),
        ("ann", "jam", "C1", 5, -1, 3.0),
        ("bob", "tea", None, 7, 1, None),
        (None, "cup", "A2", None, 1, 9.0),
        ("eve", "pot", "A3", 9, 1, 20.0),
    ]
    frame = pd.DataFrame(lines, columns=["user_id", "item_id", "order_id", "timestamp", "quantity", "price"])
    titles = pd.DataFrame({"item_id": ["cup", "tea"], "title": ["Cup", "Tea"]})
    return replace(rr.Ratings.from_frame(frame, titles), currency="€")


def test_the_rows_survive(shop):
    loaded = rr.load(io.BytesIO(model_bytes(rr.Popular().fit(shop)))).ratings
    assert_frame_equal(loaded.rows.to_frame(), shop.rows.to_frame(), check_exact=True)
    assert_frame_equal(loaded.by_order().to_frame(), shop.by_order().to_frame())
    assert loaded.before(3).profile("ann").likes == ["jam", "tea"]
    assert (loaded.who, loaded.currency, loaded.by_order().label("cup")) == ("customers", "€", "Cup")


def test_a_file_of_earlier_rows_names_no_later_customer(shop):
    with zipfile.ZipFile(io.BytesIO(model_bytes(rr.Popular().fit(shop.before(8))))) as archive:
        text = b"".join(map(archive.read, archive.namelist()))
    assert b'"bob"' in text and b'"eve"' not in text and b'"pot"' not in text


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("rows/items.bin", lambda data: np.int32(99).tobytes() + data[4:]),
        ("rows/items.bin", lambda data: np.int32(-1).tobytes() + data[4:]),
        ("rows/orders.bin", lambda data: data[4:]),
        ("rows/price.bin", lambda data: data[8:]),
        ("rulerec.json", lambda text: text.replace(b'"customers"', b'"robots"')),
    ],
)
def test_rows_that_disagree_are_refused(shop, part, change):
    with pytest.raises(rr.DataError, match="damaged"):
        rr.load(rewritten(model_bytes(rr.Popular().fit(shop)), part, change))


def test_a_file_remembers_that_its_settings_were_suggested(shop, content):
    assert was_suggested(io.BytesIO(model_bytes(rr.NRR().fit(shop), suggested=True)))
    assert not was_suggested(io.BytesIO(content))


def test_version_2_opens_whole_and_searches_for_nothing(monkeypatch):
    monkeypatch.delattr("rulerec.models.personal_rules.learning.learn")
    path = Path(__file__).with_name("version_2.rulerec")
    model = rr.load(path)
    assert (model.settings, was_suggested(path)) == (rr.WeightedNRR(n_neighbors=5).settings, True)
    assert (model.penalty_, model.time_mix_) == (10, rr.TimeMix(repeat=1))
    assert [rule.name for rule in model.business_rules] == ["Push pots"]
    assert "Tea" in model.recommend("ann", repeats=True)["title"].tolist()
    ratings = model.ratings
    assert (ratings.words.liked, ratings.currency, ratings.spend.tolist()) == (
        "bought",
        "€",
        [4.5, 20, 0, 20, 4.5],
    )
    assert ratings.by_order().user_ids.tolist() == ["A1", "A2", "A3", "A4", "bob 1970-01-08"]
    assert (ratings.profile("ann").likes, ratings.before("1970-01-03").profile("ann").likes) == (
        ["tea"],
        ["jam", "tea"],
    )


def test_version_3_opens_with_its_repeats_fallback_and_kept_columns():
    model = rr.load(Path(__file__).with_name("version_3.rulerec"))
    listed = model.recommend("ann")[["item_id", "new_or_again", "source"]].to_numpy().tolist()
    assert listed == [["Pot", "new", "popular"], ["Tea", "again", "popular"], ["Jam", "again", "popular"]]
    assert [rule.name for rule in model.business_rules] == ["No cups"]
    assert model.ratings.where("Country", ["Spain"]).user_ids.tolist() == ["bob"]


@pytest.mark.parametrize("path", ["version_1/popular.rulerec", "version_2.rulerec"])
def test_earlier_versions_open_without_repeats_or_fallback(path):
    model = rr.load(Path(__file__).parent / path)
    assert model.recommend_all(1).columns.tolist() == ["user_id", "item_id", "title", "score", "rank"]


@pytest.mark.parametrize("repeats", [None, False, True])
@pytest.mark.parametrize("kind", [rr.Popular, rr.BuyAgain])
def test_repeats_and_fallback_survive(shop, kind, repeats):
    saved = kind().fit(shop).with_repeats(repeats).with_fallback()
    loaded = rr.load(io.BytesIO(model_bytes(saved)))
    assert_frame_equal(loaded.recommend_all(), saved.recommend_all())
    assert len(loaded.recommend(loaded.ratings.profile())) > 0


def test_a_newer_file_is_refused(content):
    with pytest.raises(rr.DataError, match=r"version 4.*Upgrade"):
        rr.load(rewritten(content, "rulerec.json", lambda _: json.dumps({"version": 4})))


@pytest.mark.parametrize(
    ("part", "change"),
    [
        ("rulerec.json", lambda text: text.replace(b'"NRR"', b'"fetch"')),
        ("rulerec.json", lambda text: text.replace(b'"NRR"', b'"Recommender"')),
        ("rulerec.json", lambda text: text.replace(b'"n_learn": 30', b'"n_learn": -1')),
        ("rulerec.json", lambda text: text.replace(b'"n_learn"', b'"other"')),
        ("rulerec.json", lambda _: b"[" * 100_000),
        ("indices.bin", lambda data: np.int32(99).tobytes() + data[4:]),
        ("indices.bin", lambda data: data[4:8] + data[4:]),
        ("indptr.bin", lambda data: data[:4] + np.int32(10**6).tobytes() + data[8:]),
        ("values.bin", lambda data: data[8:]),
        ("values.bin", lambda data: np.float64("nan").tobytes() + data[8:]),
        ("timestamps.bin", lambda data: data[3:]),
        ("ids.json", lambda text: text.replace(b'"NA"', b'"007"')),
        ("items.json", lambda _: b"[]"),
    ],
)
def test_parts_that_disagree_are_refused(content, part, change):
    with pytest.raises(rr.DataError, match="damaged or is not a rulerec model"):
        rr.load(rewritten(content, part, change))


def test_any_damage_is_refused_or_harmless(content):
    rng, refused = np.random.default_rng(0), 0
    for _ in range(300):
        damaged = bytearray(content)
        damaged[rng.integers(len(content))] ^= 1 << rng.integers(8)
        try:
            loaded = rr.load(io.BytesIO(damaged[: rng.choice([None, None, rng.integers(len(content))])]))
        except rr.DataError:
            refused += 1
        else:
            assert model_bytes(loaded) == content
    assert refused > 200


def test_the_size_is_checked_before_unpacking(content, monkeypatch):
    monkeypatch.setattr(model_file.UNPACKED_BYTES, "most", 100_000)
    with pytest.raises(rr.DataError, match="100,000 bytes when unpacked"):
        rr.load(rewritten(content, "values.bin", lambda _: bytes(100_000)))


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path, ratings):
    class Own(rr.Popular):
        pass

    (path := tmp_path / "old.rulerec").write_text("old")
    for model, message in [(rr.NRR(), "fit"), (Own().fit(ratings), "cannot hold Own"), (ratings, "takes")]:
        with pytest.raises(rr.RulerecError, match=message):
            rr.save(model, path)
    assert path.read_text() == "old"
    with pytest.raises(rr.DataError, match="There is no file"):
        rr.load(tmp_path / "other.rulerec")


def test_a_renamed_model_is_known_by_its_content(content):
    assert is_model_file(io.BytesIO(content))
    assert not is_model_file(io.BytesIO(b"user,item\n1,2\n"))
