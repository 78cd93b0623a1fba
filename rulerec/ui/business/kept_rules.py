"""A visitor's business rules. Their browser keeps them for each data set, and they are never in the link."""

import rulerec as rr
from rulerec.models.business.steering import Steering
from rulerec.ui.app import browser, datasets, link
from rulerec.ui.app.datasets import Dataset


def rules_for(dataset: Dataset) -> "rr.BusinessRules | None":
    """The rules that this browser keeps for the data, or else those that the data came with."""
    text = browser.kept(dataset.rules_name)
    if text is None:
        return dataset.business_rules
    state = datasets.session_state_of(dataset)
    if state.get("rules_text") != text:
        state["rules"], state["rules_problems"] = _read(text, dataset.ratings)
        state["rules_text"] = text
    for problem in state["rules_problems"]:
        link.warn(problem)
    return state["rules"]


def keep(dataset: Dataset, rules: rr.BusinessRules) -> None:
    """Make these the visitor's rules. Raises a RulerecError, and changes nothing, if they do not fit the data."""
    Steering.bind(rules, dataset.ratings)
    is_as_it_came = rules == (dataset.business_rules or rr.BusinessRules())
    browser.keep(dataset.rules_name, None if is_as_it_came else rules.to_yaml())


def _read(text: str, ratings: rr.Ratings) -> tuple[rr.BusinessRules, list[str]]:
    """The kept rules that fit the data, which may have changed since, and what is wrong with the others."""
    fitting = rr.BusinessRules()
    try:
        kept = rr.BusinessRules.from_yaml(text)
    except rr.RulerecError as error:
        return fitting, [f"The business rules that this browser kept cannot be read. {error}"]
    if _misfit(kept, ratings) is None:
        return kept, []
    problems = []
    for rule in kept:
        error_found = _misfit(fitting.add(rule), ratings)
        if error_found is None:
            fitting = fitting.add(rule)
        else:
            problems.append(
                f"One of your business rules no longer fits the data, and is left out. {error_found}"
            )
    return fitting, problems


def _misfit(rules: rr.BusinessRules, ratings: rr.Ratings) -> rr.RulerecError | None:
    try:
        Steering.bind(rules, ratings)
    except rr.RulerecError as error:
        return error
    return None
