"""From --method and the settings' flags to models. The methods and their defaults are the app's."""

from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields, replace
from typing import Any

import rulerec as rr
from rulerec.cli import flags, terminal
from rulerec.cli.inputs import Source
from rulerec.cli.options import Settings, given
from rulerec.core.messages import Message
from rulerec.models import capabilities, registry
from rulerec.models.registry import Method, title_of

_POLICIES: dict[str, Any] = {
    "imsapriori": rr.IMSApriori,
    "msapriori": rr.MSApriori,
    "apriori": rr.Apriori,
    "adaptive": rr.AdaptiveSupport,
}
_POLICY_SETTINGS = {"policy"} | {field.name for policy in _POLICIES.values() for field in fields(policy)}
# Without --method, any of these asks for the paper's method.
_PAPERS_SETTINGS = _POLICY_SETTINGS | {"suggest", "n_learn", "n_predict", "max_length", "min_count"}


def lacking(model: rr.Recommender, what: str, has_it: Callable[[rr.Recommender], bool]) -> rr.SettingError:
    """The error for a model that has no `what`. It names the methods that do."""
    able = [key for key, method in registry.METHODS.items() if has_it(method.model())]
    return rr.SettingError(f"{title_of(model)} has no {what}. Use a --method that has: {', '.join(able)}.")


def way_to_more(model: rr.Recommender) -> str:
    """What to change where a model finds nothing."""
    if capabilities.has_rule_sets(model):
        return flags.worded(Message("Try another --method, or ", model.policy.more, "."))
    return "Try another --method."


def method_named(key: str) -> Method:
    """The method that --method names."""
    if key not in registry.METHODS:
        raise rr.SettingError(f"--method must be one of {', '.join(registry.METHODS)}; got {key!r}.")
    return registry.METHODS[key]


def chosen_method(source: Source, key: str | None, settings: Settings) -> Method:
    """The one named; or the saved model's; or the paper's, if one of its settings is given; or the default."""
    if key is not None:
        return method_named(key)
    saved = registry.method_of(source.saved) if source.saved else None
    of_the_paper = asked(settings).keys() & _PAPERS_SETTINGS
    if saved and of_the_paper <= _settings_of(saved):
        return saved
    return registry.METHODS[registry.PAPER if of_the_paper else registry.DEFAULT]


def fitted(source: Source, key: str | None, settings: Settings) -> rr.Recommender:
    """The model that the flags ask for. What a saved model or a sample has settled is not searched for again."""
    method = chosen_method(source, key, settings)
    if not method.suits(source.ratings):
        terminal.note(f"This data lacks {method.needs}, so “{method.title}” has little to go on.")
    model = unfitted(source, [method], settings)[method.key]
    saved = _saved_model(source, method)
    if saved and model.settings == saved.settings:
        return saved.with_rules(model.business_rules)
    chosen = saved.chosen if saved else method.chosen(source.sample)
    with terminal.progress("Fitting") as progress:
        model = model.fit(source.ratings, progress=progress, chosen=chosen)
    # A flag changes a setting of a saved model, and not which list it gives.
    return model._but(_repeats=saved._repeats, _falls_back=saved._falls_back) if saved else model


def listing(
    source: Source, key: str | None, settings: Settings, repeats: bool | None = None
) -> rr.Recommender:
    """The fitted model as the app lists with it: whom the method cannot serve gets popular items."""
    model = fitted(source, key, settings)
    if repeats and not capabilities.lists_repeats(model):
        raise lacking(model, "repeats to list", capabilities.lists_repeats)
    return model.with_repeats(repeats).with_fallback()


def without_leakage(source: Source, methods: Sequence[Method], settings: Settings) -> Source:
    """The source without settings that were chosen by looking at its data. Others must be given in their place."""
    if settings.suggest:
        raise rr.SettingError("--suggest would look at the held-out ratings. Give the settings themselves.")
    uses_them = registry.METHODS[registry.PAPER] in methods and not asked(settings).keys() & _PAPERS_SETTINGS
    if source.suggested and uses_them:
        raise rr.SettingError(
            f"The settings in {source.name} come from --suggest, which looked at the ratings that would be "
            "held out. Give the settings themselves, such as --n-learn 30, or use the data file."
        )
    return replace(source, saved=None) if source.suggested else source


def unfitted(source: Source, methods: Sequence[Method], settings: Settings) -> dict[str, rr.Recommender]:
    """A new model of each method, by its key. A setting goes to every method that has it, and one must."""
    changes = asked(settings)
    if unused := changes.keys() - set().union(*map(_settings_of, methods)):
        keys = " or ".join(method.key for method in methods)
        raise rr.SettingError(
            f"{flags.flag(min(unused))} is no setting of {keys}. Leave it out, or change --method."
        )
    if changes.get("max_length") == 0:
        changes["max_length"] = None
    rules = source.business_rules(settings.rules)
    models = {method.key: _changed(_starting_point(source, method, settings), changes) for method in methods}
    similarities = {getattr(model, "similarity", None) for model in models.values()}
    if "min_overlap" in changes and "corated" not in similarities:
        raise rr.SettingError(
            "--min-overlap applies to --similarity corated alone. Add that, or leave it out."
        )
    return {key: model.with_rules(rules) for key, model in models.items()}


def asked(settings: Settings) -> dict[str, Any]:
    """The flags given, but for the business rules, which every method takes."""
    return {name: value for name, value in given(settings).items() if name != "rules"}


def _field_names(thing: Any) -> set[str]:
    """The names of a dataclass's fields."""
    return {field.name for field in fields(thing)}


def _settings_of(method: Method) -> set[str]:
    """The flags that a method takes, by the names of their options."""
    names = _field_names(method.model)
    if "policy" in names:
        names |= _POLICY_SETTINGS
    if method.key == registry.PAPER:
        names.add("suggest")
    return names


def _saved_model(source: Source, method: Method) -> rr.Recommender | None:
    """The model file's model, if it is of this method."""
    return source.saved if source.saved and registry.method_of(source.saved) is method else None


def _starting_point(source: Source, method: Method, settings: Settings) -> rr.Recommender:
    """The model whose settings the flags change."""
    if settings.suggest and method.key == registry.PAPER:
        with terminal.progress("Trying settings") as progress:
            suggestion = rr.suggest_settings(source.ratings, progress)
        terminal.note(flags.worded(suggestion.sentence))
        return suggestion.model
    saved = _saved_model(source, method)
    if saved:
        return saved
    # Thresholds given by hand start from the paper's, not from ones fitted to the data.
    if asked(settings).keys() & _POLICY_SETTINGS and method.key != registry.PAPER:
        return method.model()
    return method.default(source.ratings, source.sample)


def _changed(model: Any, changes: dict[str, Any]) -> rr.Recommender:
    """An unfitted copy with those of the changes that apply to it."""
    names = _field_names(model)
    own = {name: value for name, value in changes.items() if name in names}
    if "policy" in names:
        values = {name: value for name, value in changes.items() if name in _POLICY_SETTINGS - {"policy"}}
        own["policy"] = _policy(model.policy, changes.get("policy"), values)
    return replace(model, **own)


def _policy(current: Any, name: str | None, values: dict[str, Any]) -> Any:
    """The policy of that name, or else the first that has all the values. What is not given carries over."""
    kinds: list[Any] = [_POLICIES[name]] if name else [type(current), *_POLICIES.values()]
    fitting = [kind for kind in kinds if values.keys() <= _field_names(kind)]
    if not fitting:
        typed = [flags.flag(value) for value in sorted(values)]
        if name:
            typed.insert(0, f"--policy {name}")
        raise rr.SettingError(f"These belong to different policies: {', '.join(typed)}. Keep those of one.")
    kind = fitting[0]
    carried = {shared: getattr(current, shared) for shared in _field_names(kind) & _field_names(current)}
    values = carried | values
    required = [field.name for field in fields(kind) if field.default is MISSING]
    lacking = [flags.flag(setting) for setting in required if setting not in values]
    if lacking:
        raise rr.SettingError(f"{kind.__name__} needs {' and '.join(lacking)}, such as 0.1.")
    return kind(**values)
