"""What all pages share: the method and its settings, the person, and the data."""

import io
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from app_lists import lists_on
from app_text import enter, page_text, search

import rulerec as rr
from rulerec.core.messages import Message, Setting
from rulerec.models import registry
from rulerec.ui.app import opening, settings
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.app.navigation import PAGES

OPEN = {"settings_open": True, "code_open": True}


def shown_code(app):
    """The names that the page's code defines."""
    names = {}
    exec(app.code[0].value, names)
    return names


def test_the_app_opens_on_personal_rules_with_the_papers_method_one_click_away(open_app):
    app = open_app("business_rules", OPEN, data="toy")
    assert app.selectbox(key="link_method").options[:2] == ["Personal rules", "The paper’s method (NRR)"]
    assert type(shown_code(app)["model"]) is rr.WeightedNRR
    assert type(shown_code(app.selectbox(key="link_method").set_value("nrr").run())["model"]) is rr.NRR


@pytest.mark.parametrize(
    ("link", "method"),
    [
        ({"n_learn": 2}, "nrr"),
        ({"policy": "Apriori"}, "nrr"),
        ({"similarity": "cosine"}, "nrr"),
        ({"n_learn": 2, "method": "knn"}, "knn"),
        ({"weighted_n_neighbors": 3}, "weighted"),
    ],
)
def test_a_link_with_a_setting_of_the_papers_method_means_that_method(open_app, link, method):
    assert open_app("business_rules", data="toy", **link).selectbox(key="link_method").value == method


def test_resetting_the_settings_keeps_the_method(open_app):
    app = open_app("business_rules", OPEN, data="toy", n_learn=2, policy="MSApriori", max_length="any")
    model = shown_code(app)["model"]
    assert (model.n_learn, model.policy, model.max_length) == (2, rr.MSApriori(0.19, 0.8), None)
    next(button for button in app.button if button.label == "Reset settings").click().run()
    assert shown_code(app)["model"].settings == rr.NRR(n_learn=3, n_predict=3).settings


def test_greek_letters_and_policies_are_under_advanced(open_app):
    app = open_app("business_rules", OPEN, data="toy", method="nrr")
    advanced = next(block for block in app.sidebar.expander if block.label == "Advanced")
    hidden = {widget.label for widget in [*advanced.slider, *advanced.selectbox]}
    everything = {widget.label for widget in [*app.sidebar.slider, *app.sidebar.selectbox]}
    assert {"Thresholds", "Strictness for common items (α)"} <= hidden
    assert not re.search("[α-ω]|Apriori", " ".join(everything - hidden))


def test_messages_call_settings_what_the_sidebar_does_and_leave_other_text_alone():
    message = Message(
        "“n_learn” is a title. Lower ", Setting("n_learn"), " or set ", Setting("least_support", 0.05)
    )
    assert settings.in_plain_words(message) == (
        "“n_learn” is a title. Lower “Neighbors to learn from” or set “Least share behind a rule” to 5%"
    )


@dataclass(eq=False)
class Tilted(rr.Popular):
    """A model that the app has never heard of."""

    alpha: float = 2.5
    backwards: bool = False

    def __post_init__(self):
        if self.alpha <= 0:
            raise rr.SettingError(Setting("alpha"), " must be above 0.")

    def _scores(self, profile):
        return np.arange(1.0, self.ratings.n_items + 1)[:: -1 if self.backwards else 1] ** self.alpha

    def _rows(self, profile, item):
        return [
            replace(row, contribution=self._scores(profile)[item]) for row in super()._rows(profile, item)
        ]


@pytest.fixture
def tilted(monkeypatch):
    monkeypatch.setitem(
        registry.METHODS, "tilted", registry.Method("tilted", "Tilted", "By id.", "#336699", Tilted)
    )
    return {"data": "toy", "user": "User1", "method": "tilted"}


@pytest.mark.parametrize("page", [*PAGES[""], *PAGES["Lab"]])
def test_a_new_model_works_on_every_page(open_app, tilted, page):
    app = open_app(page, **tilted, mine=1)
    # A page names the method, shows its list, or (on Rules) turns to everyone's rules.
    assert re.search("Tilted|1 Item8|Why Item8|Recommended: 4 of 4|rule beats chance", page_text(app))


def test_a_new_models_settings_get_controls_and_a_place_in_the_link(open_app, tilted):
    app = open_app("business_rules", {"settings_open": True}, **tilted)
    assert lists_on(app)[0] == ["Item8", "Item7", "Item6", "Item5"]
    app.toggle(key="link_tilted_backwards").set_value(True).run()
    assert lists_on(app)[0] == ["Item5", "Item6", "Item7", "Item8"]
    assert app.query_params["tilted_backwards"] in ("1", ["1"])
    app.number_input(key="link_tilted_alpha").set_value(-1.0).run()
    assert "must be above 0" in page_text(app)
    assert app.number_input(key="link_tilted_alpha").value == 2.5


def test_a_visitors_rating_in_the_top_of_the_scale_is_a_like(open_app):
    edits = ["4.5:318", "4:296", "3.5:356"]
    app = open_app("business_rules", OPEN, method="popular", visitor=1, pick=[1, 260], edit=edits)
    assert shown_code(app)["who"].likes == ["1", "260", "296", "318"]


def test_an_edit_that_does_not_fit_is_dropped_alone(open_app):
    app = open_app(
        "business_rules", OPEN, data="toy", user="User1", edit=["x:Item1", "1:Nothing", "nan:Item2", "?"]
    )
    assert "3 of the link’s what-if edits do not fit" in page_text(app)
    assert shown_code(app)["who"].taken_back == {0}


def named_file(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file


def test_baskets_open_on_a_basket_of_ones_own_with_no_search_for_settings(open_app, monkeypatch):
    monkeypatch.setattr(rr, "suggest_settings", None)
    file = named_file("baskets.csv", b"tea,jam,scones\ntea,jam\nsoap\ntea,soap,jam,milk\n")
    upload = Dataset("upload", **opening.dataset_fields(file, {"shape": "baskets"}))
    assert "The list for you" in page_text(open_app("business_rules", {"upload": upload}, data="upload"))
    assert "The list for Basket 2" in page_text(
        open_app("business_rules", {"upload": upload}, data="upload", user=2)
    )


def test_repeats_are_offered_where_the_data_has_them(open_app):
    lines = [("ann", item, pd.Timestamp(2024, 1, day)) for day in (1, 2, 3) for item in ("tea", "jam")]
    lines += [("bob", item, pd.Timestamp(2024, 1, 2)) for item in ("tea", "soap", "jam")]
    frame = pd.DataFrame(lines, columns=["user_id", "item_id", "timestamp"]).assign(
        order_id=lambda rows: rows["user_id"] + rows["timestamp"].astype(str)
    )
    state = {"upload": Dataset("upload", "orders.csv", rr.Ratings.from_frame(frame), "")}
    app = open_app("business_rules", state, data="upload", user="ann", method="trending")
    assert lists_on(app)[0] == ["soap"]
    app.toggle(key="link_repeats").set_value(True).run()
    assert {title for shelf in lists_on(app) for title in shelf} == {"tea", "jam", "soap"}
    assert "Buy again" in app.selectbox(key="link_method").options
    toy = open_app("business_rules", data="toy", repeats=1)
    assert not toy.sidebar.toggle and "Buy again" not in toy.selectbox(key="link_method").options


def test_files_of_one_name_share_business_rules_only_if_their_items_are_the_same():
    def name_for(*items):
        frame = pd.DataFrame({"user_id": 1, "item_id": items})
        return Dataset("upload", "ratings.csv", rr.Ratings.from_frame(frame), "").rules_name

    assert name_for("tea", "jam") == name_for("jam", "tea") != name_for("tea", "soap")


def test_a_share_has_fine_steps_where_it_is_small(open_app):
    app = open_app("business_rules", OPEN, data="toy", least_support=0.0036)
    slider = app.select_slider(key="link_least_support")
    assert slider.options[5:10] == ["0.2%", "0.3%", "0.36%", "0.4%", "0.5%"]
    assert shown_code(slider.set_value(0.004).run())["model"].policy.least_support == 0.004


def test_only_a_setting_of_the_papers_method_implies_that_method(open_app):
    assert open_app(data="toy", n_learn=2).selectbox(key="link_method").value == "nrr"
    # The backtest's days have the name of another method's setting.
    assert open_app(data="toy", days=60).selectbox(key="link_method").value == "weighted"


def test_a_search_without_a_match_says_what_the_data_covers(open_app):
    app = open_app("business_rules", method="popular")
    box = search(app, "user_box", "zzzz")
    assert not box["found"]
    assert box["covers"].startswith("This data has 671 viewers and 9,066 films from 1902 to 2016, such as ")
    assert enter(app, "user_box", "15").query_params["user"] in ("15", ["15"])
