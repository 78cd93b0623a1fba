"""The filter that all views of the Rules page share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import Tastes
from rulerec.learn.glossary import help_text
from rulerec.mining.rule_frame import Rules
from rulerec.mining.rules import RuleTable
from rulerec.ui import link

MEASURES = ("confidence", "support", "lift", "leverage", "conviction")
_OPTIONS = 1000  # a browser stalls on longer lists; any other item can be typed

_FOLDED = ("least_rule_confidence", "least_rule_support", "least_rule_lift", "length", "hide_redundant")


@dataclass(frozen=True)
class Filter:
    tests: dict[str, Any]  # arguments of `filter`
    fires: bool
    by: str

    def apply(self, rules: Rules, profile: rr.Profile) -> Rules:
        rules = rules.filter(**self.tests)
        if self.fires and isinstance(rules, RuleTable):
            return rules.take(rules.fires(profile.likes, profile.ratings.item_ids[profile.seen]))
        return rules

    def code(self, table: str) -> list[str]:
        """Lines that filter the rules of the expression `table` in the same way."""
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.tests.items())
        lines = [f"rules = {table}" + (f".filter({arguments})" if arguments else "")]
        if self.fires:
            lines.append("rules = rules.take(rules.fires(who.likes, ratings.item_ids[who.seen]))")
        return [*lines, f"result = rules.best({self.by!r}).to_frame()"]


def draw(rules: Rules, ratings: rr.Ratings) -> Filter:
    mined = isinstance(rules, RuleTable)
    tests: dict[str, Any] = {}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tests["left"] = _items("left", "If they like", rules, ratings)
        tests["right"] = _items("right", "Then they like", rules, ratings)
        measures = list(MEASURES) if mined else ["contribution", "weight", *MEASURES]
        by = link.choice("by" if mined else "weighted_by", measures, measures[0])
        st.selectbox(
            "Best by",
            measures,
            format_func=str.title,
            width=140,
            **link.bind("by" if mined else "weighted_by", by),
        )
        hidden = sum(link.text(name, "0") not in ("0", "0.0") for name in _FOLDED)
        with st.popover(
            f"More filters ({hidden})" if hidden else "More filters",
            icon=":material/filter_list:",
            key="more_filters",
        ):
            for name, high, step in [("confidence", 1.0, 0.05), ("support", 1.0, 0.01), ("lift", 10.0, 0.1)]:
                least = tests[f"min_{name}"] = round(link.number(f"least_rule_{name}", 0.0, 0, high), 10)
                style = "percent" if high == 1 else None
                bound = link.bind(f"least_rule_{name}", least)
                st.slider(f"Least {name}", 0.0, high, step=step, format=style, help=help_text(name), **bound)
            if isinstance(rules, RuleTable):
                tests |= _shape_tests(rules)
        fires = mined and link.flag("fires")
        if mined:
            st.toggle("Fires for this user", help=help_text("fires"), **link.bind("fires", fires))
    return Filter({name: value for name, value in tests.items() if value or name == "redundant"}, fires, by)


def clear() -> None:
    link.put(**dict.fromkeys([*_FOLDED, "left", "right", "fires"]))


def _shape_tests(rules: RuleTable) -> dict[str, Any]:
    lengths = list(range(2, rules.antecedents.shape[1] + 2))
    chosen = [length for length in lengths if str(length) in link.texts("length")]
    st.pills("Items in the rule", lengths, selection_mode="multi", **link.bind("length", chosen))
    hide = link.flag("hide_redundant")
    st.toggle("Hide redundant rules", help=help_text("redundant"), **link.bind("hide_redundant", hide))
    return {"lengths": chosen} | ({"redundant": False} if hide else {})


def _items(side: str, label: str, rules: Rules, ratings: rr.Ratings) -> list[Id]:
    """The items of the rule set, most frequent first. A typed title finds any other."""
    if isinstance(rules, RuleTable):
        rule_set = rules.rule_set
        offered = rules.names.ids[np.argsort(-rule_set.counts, kind="stable")].tolist()
    else:
        offered = [
            item for (item,) in rules.frame["antecedents" if side == "left" else "consequents"].unique()
        ]
    chosen = [
        ratings.item_ids[ratings.item_index(item)] for item in link.texts(side) if ratings.has_item(item)
    ]
    by_label = {ratings.label(item): item for item in [*chosen, *offered[:_OPTIONS]]}
    key = f"rule_{side}"

    def store() -> None:
        typed = [text for text in st.session_state[key] if text not in by_label]
        found = [ratings.item_ids[item] for text in typed for item in Tastes.of(ratings).find_items(text, 1)]
        link.put(**{side: [by_label[text] for text in st.session_state[key] if text in by_label] + found})

    st.session_state[key] = [ratings.label(item) for item in chosen]
    options: dict[str, Any] = {
        "accept_new_options": len(offered) > _OPTIONS,
        "select_all": False,
        "filter_mode": "contains",
    }
    st.multiselect(label, by_label, key=key, on_change=store, placeholder="Any item", **options)
    return chosen
