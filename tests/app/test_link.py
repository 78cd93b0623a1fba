"""The link on its own, with a dict for the session and a stand-in for the browser's address."""

from types import SimpleNamespace

import pytest

from rulerec.ui.app import link


class Address(dict):
    def get_all(self, name):
        return self[name]

    def from_dict(self, values):
        self.clear()
        self.update(values)


@pytest.fixture
def st(monkeypatch):
    fake = SimpleNamespace(session_state={}, query_params=Address())
    monkeypatch.setattr(link, "st", fake)
    return fake


@pytest.fixture
def arrive(st):
    def at(**url):
        st.query_params.from_dict({name: v if isinstance(v, list) else [v] for name, v in url.items()})
        link.take_from_url("page")

    return at


def test_the_url_holds_what_the_page_read_and_the_session_the_rest(st, arrive):
    arrive(user="7", size="3")
    assert link.text("user") == "7"
    link.write_to_url()
    assert st.query_params == {"user": ["7"]}
    arrive()  # another page
    assert link.number("size", 1, 1, 9) == 3
    link.write_to_url()
    assert st.query_params == {"size": ["3"]}


def test_going_back_undoes_this_pages_choices_only(st, arrive):
    arrive(user="7")
    link.put(size=3, elsewhere="kept")
    link.text("user"), link.text("size")
    link.write_to_url()
    arrive(user="7")
    assert (link.texts("size"), link.text("elsewhere"), link.brought()) == ([], "kept", {"user"})


def test_a_click_wins_over_the_url_that_it_was_made_on(arrive):
    arrive(user="7")
    link.put(user=8)
    arrive(user="7")
    assert (link.text("user"), link.brought()) == ("8", set())


@pytest.mark.parametrize(
    ("value", "texts"), [(None, []), ([], []), (0, ["0"]), (True, ["1"]), ((1, "a"), ["1", "a"]), ("", [""])]
)
def test_values_become_texts(st, value, texts):
    link.put(name="before")
    link.put(name=value)
    assert link.texts("name") == texts


@pytest.mark.parametrize("text", ["", "ten", "nan", "inf", "1e999", "-1", "11", "9" * 400])
@pytest.mark.parametrize("default", [5, 5.0])
def test_a_bad_number_is_dropped_with_one_short_message(arrive, text, default):
    arrive(n=text)
    assert link.number("n", default, 0, 10) == link.number("n", default, 0, 10) == default
    (problem,) = link.problems()
    assert "from 0 to 10" in problem and len(problem) < 150
    assert link.texts("n") == []


def test_choices_keep_their_type_and_one_that_a_click_outdated_goes_quietly(arrive):
    arrive(size="2", on="1")
    assert (link.choice("size", [1, 2], 1), link.flag("on")) == (2, True)
    link.put(size=3)
    arrive(size="2", on="1")
    assert (link.choice("size", [1, 2], 1), link.problems()) == (1, [])


def test_tied_choices_go_when_their_parent_changes(arrive):
    arrive(user="7", node="a", size="3")
    link.tie("item", to="user")
    link.tie("node", to=["item", "method"])
    link.put(user=7)
    assert link.text("node") == "a"
    link.put(user=8)  # through the item, although none is chosen
    assert (link.text("node"), link.text("size")) == ("", "3")
    link.put(node="b", item=1)
    assert link.text("node") == "b"
    link.suppose("method", "nrr")
    assert link.text("node") == "b"


def test_a_bound_widget_stores_its_change_unless_it_was_replaced(st):
    calls = []
    bound = link.bind("step", 1, then=lambda: calls.append(link.text("step")))
    assert st.session_state[bound["key"]] == 1
    st.session_state[bound["key"]] = 2
    bound["on_change"]()
    link.turn("step", 5)
    bound["on_change"]()
    assert (calls, link.text("step")) == (["2"], "5")
    assert link.bind("step", 5)["key"] != bound["key"]


def test_a_widget_is_sent_its_value_only_when_the_browser_may_lack_it(st):
    class Session(dict):
        def __setitem__(self, key, value):
            sent.append(key)
            super().__setitem__(key, value)

    sent = []
    st.session_state = Session()

    def is_sent(page="rules", value="a", options="ab", finishes=True):
        link.take_from_url(page)
        sent.clear()
        link.show_in("box", value, options)
        if finishes:
            link.write_to_url()
        return sent == ["box"] and st.session_state["box"] == value

    assert is_sent() and not is_sent()
    assert is_sent(value="b") and is_sent()
    assert is_sent(options="abc") and is_sent()
    assert is_sent(page="efig") and is_sent()
    assert not is_sent(finishes=False) and is_sent()
    st.session_state.update(box="b")  # a choice of the visitor's that the page did not follow
    assert is_sent()
