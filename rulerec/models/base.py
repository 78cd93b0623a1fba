"""The interface of every recommender. What a model supplies is in `hooks`; each public method here delegates."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import FrozenInstanceError, dataclass, field, replace
from typing import Any, Self, TypeAlias

import pandas as pd

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress, as_progress
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.explain.changes import Change
from rulerec.explain.explanation import Explanation
from rulerec.explain.why_not import WhyNot
from rulerec.models import batches
from rulerec.models.business import effects
from rulerec.models.business.effects import Effect, Reach
from rulerec.models.business.rules import BusinessRule, BusinessRules
from rulerec.models.business.steering import Steering
from rulerec.models.counterfactual import DEFAULT_BUDGET, Counterfactual, Search
from rulerec.models.hooks import Hooks, Traits  # noqa: F401 (a model takes its base and traits from here)
from rulerec.models.listing import Listing
from rulerec.models.offer import Offer
from rulerec.models.settings import Settings

# A user's id, or a profile: an edited user or a visitor.
Who: TypeAlias = Id | Profile


class _FrozenSettingError(SettingError, FrozenInstanceError):
    """A setting was assigned to."""


@dataclass(eq=False)
class Recommender(Hooks):
    """The base of every model. A model's dataclass fields are its settings, and they never change.

    `dataclasses.replace` gives an unfitted model with other settings. Threads may share a fitted model.
    Wherever a method takes `who`, that is a user's id or a profile: an edited user, or a visitor.
    `business_rules` are rules added by hand, which act on every list.
    """

    # A field, so that `dataclasses.replace` keeps it. It is no part of `settings`.
    business_rules: BusinessRules = field(default=BusinessRules(), kw_only=True, repr=False)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dataclass_fields__ and name in vars(self):
            is_rules = name == "business_rules"
            way = "model.with_rules(...)" if is_rules else f"dataclasses.replace(model, {name}=...)"
            raise _FrozenSettingError(Setting(name), f" cannot be changed. Make another model with {way}.")
        super().__setattr__(name, value)

    # Settings and fitting

    @property
    def settings(self) -> Settings:
        """The class and its fields as one immutable, hashable value: the key for whatever is cached."""
        return Settings.of(self)

    @property
    def chosen(self) -> dict[str, Any]:
        """What `fit` chose by itself, in values that JSON can hold. `fit(ratings, chosen=...)` takes it back.

        By default, these are the settings left as None whose name with an underscore is now an attribute.
        """
        left_open = [name for name, value in self.settings.values if value is None]
        return {name: getattr(self, f"{name}_") for name in left_open if hasattr(self, f"{name}_")}

    def _given(self, name: str) -> Any:
        """Inside `_fit`: a setting's value, or else what `fit` was told is chosen for it, or else None."""
        value = getattr(self, name, None)
        return self._known_choices.get(name) if value is None else value

    def fit(
        self, ratings: Ratings, *, progress: Progress | None = None, chosen: Mapping[str, Any] | None = None
    ) -> Self:
        """Learn from some data, forget any earlier data, and return this same model.

        `progress` is called with (done, total), and cancels by raising. `chosen` is that of an earlier fit on
        this data, and spares the search for it.
        """
        check_ratings(ratings)
        steering = Steering.bind(self.business_rules, ratings)
        self._known_choices = dict(chosen or {})
        self._fit(ratings, as_progress(progress))
        self._ratings = ratings
        self._steering = steering
        return self

    # Cheap copies, which share all that was learned

    def with_rules(self, rules: BusinessRules | Iterable[BusinessRule] | None) -> Self:
        """A copy that follows these business rules in place of its own, and shares all that was learned."""
        rules = rules if isinstance(rules, BusinessRules) else BusinessRules(rules or ())  # type: ignore[arg-type]
        model = self._but(business_rules=rules)
        if hasattr(self, "_ratings"):
            model._steering = Steering.bind(rules, self.ratings)
        return model

    def with_repeats(self, repeats: bool | None = True) -> Self:
        """A copy whose lists may hold what someone already likes. None changes nothing.

        NRR and GlobalRules list only new items all the same.
        """
        if repeats is None or repeats == self._repeats:
            return self
        return self._but(_repeats=bool(repeats))

    def with_fallback(self) -> Self:
        """A copy that lists popular items where it has nothing for someone, as the app and the command do.

        Every call then speaks of that list, and lists gain a `source`: "personal", "popular" or "business".
        """
        return self._but(_falls_back=True)

    # Lists

    def profile(self, who: Who) -> Profile:
        """The profile of a user's id. A profile from this model's data is returned as it is."""
        if not isinstance(who, Profile):
            return self.ratings.profile_at(self.ratings.user_index(who))
        if who.ratings is not self.ratings:
            raise SettingError("This profile comes from other data. Take it from model.ratings.profile(...).")
        return who

    def _listing(self, who: Who, repeats: bool | None = None) -> Listing:
        return Listing.of(self.with_repeats(repeats), self.profile(who))

    def scores(self, who: Who) -> Floats:
        """A score for each of `ratings.item_ids`. It is 0 for an item already rated, unless repeats are on."""
        return self._listing(who).scores

    def top(self, who: Who, n: int = 10) -> tuple[Ints, Floats]:
        """The list that `recommend` gives, without pandas: positions in `ratings.item_ids`, and their scores."""
        check_count("n", n)
        return self._listing(who).top(n)

    def recommend(
        self, who: Who, n: int = 10, *, reasons: bool = False, repeats: bool | None = None
    ) -> pd.DataFrame:
        """One person's list: item_id, title, score and rank.

        Only scores above 0 are listed, so it may be shorter than n. `reasons` adds the column `reason`.
        `repeats` lets it hold what they already like, and adds `new_or_again`; it is off, except for BuyAgain.

        Examples
        --------
        >>> model = rr.NRR(n_learn=3, n_predict=3).fit(rr.load_sample("toy"))
        >>> model.recommend("User1").round(4)
          item_id  title   score  rank
        0   Item6  Item6  0.6667     1
        1   Item8  Item8  0.3849     2
        """
        return Offer(self._listing(who, repeats), n, reasons, on_shelves=False).items

    def recommend_all(
        self,
        n: int = 10,
        *,
        users: Iterable[Id] | None = None,
        reasons: bool = False,
        repeats: bool | None = None,
        n_jobs: int = -1,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Everyone's lists: user_id, then the columns of `recommend`.

        A warning names those of the `users` whom the data lacks and who get the fallback, and anyone with so
        many likes that the search gives up. The work runs on `n_jobs` threads (-1 is one for each core), or on
        the Dask cluster at the address `scheduler`. `progress` is as for `fit`.
        """
        running: dict[str, Any] = {"n_jobs": n_jobs, "scheduler": scheduler, "progress": progress}
        chunks = self.recommend_chunks(n, users=users, reasons=reasons, repeats=repeats, **running)
        return pd.concat(list(chunks), ignore_index=True)

    def recommend_chunks(
        self, n: int = 10, *, reasons: bool = False, repeats: bool | None = None, **options: Any
    ) -> Iterator[pd.DataFrame]:
        """`recommend_all` a few hundred users at a time, for output that is written as it comes."""
        extras = ["reason"] if reasons else []
        return batches.many_lists(self.with_repeats(repeats), n, extras, on_shelves=False, **options)

    # Questions about a list

    def explain(self, who: Who, item_id: Id, *, repeats: bool | None = None) -> Explanation:
        """Take the score of any item apart, listed or not."""
        return self._listing(who, repeats).explain(self.ratings.item_index(item_id))

    def why_not(self, who: Who, item_id: Id, n: int = 10, *, repeats: bool | None = None) -> WhyNot:
        """Find what keeps an item out of the top n."""
        check_count("n", n)
        return self._listing(who, repeats).why_not(self.ratings.item_index(item_id), n)

    def what_if(
        self, profile: Who, n: int = 10, *, before: Who | None = None, repeats: bool | None = None
    ) -> Change:
        """Set an edited profile's list, neighbors and rules beside those `before` the edit.

        By default, that is the stored user, or for a visitor an empty profile.
        """
        after = Offer(self._listing(profile, repeats), n, on_shelves=False)
        original = self.ratings.profile(after.profile.user_id) if before is None else before
        return after.change_from(replace(after, listing=self._listing(original, repeats)))

    def counterfactual(
        self,
        who: Who,
        item_id: Id,
        n: int = 10,
        *,
        budget: int = DEFAULT_BUDGET,
        repeats: bool | None = None,
        progress: Progress | None = None,
    ) -> Counterfactual:
        """Search for some likes, never all, without which a listed item leaves the top n.

        `budget` is the most runs of the model that the search may take. `progress` is called with (runs so far,
        budget), and cancels by raising.
        """
        check_count("n", n)
        check_count("budget", budget)
        listing = self._listing(who, repeats)
        item = self.ratings.item_index(item_id)
        return Search(listing, item, n, budget, as_progress(progress)).result()

    # Questions about the business rules. With repeats, they are about both shelves of the list on show.

    def preview_rules(self, who: Who, n: int = 10) -> Change:
        """Set someone's list without the business rules beside their list with them."""
        shown = Offer(self._listing(who), n)
        return shown.change_from(shown.under(Steering()))

    def rule_effects(self, who: Who, n: int = 10) -> list[Effect]:
        """Say what each business rule does to someone's list: a named tuple of rule, changes_list and sentence."""
        return effects.on_list(Offer(self._listing(who), n))

    def rule_reach(self, n: int = 10, *, n_jobs: int = -1, progress: Progress | None = None) -> Reach:
        """Count the users whose list each business rule changes on its own, and all change together."""
        return effects.reach(self, n, n_jobs, progress)


def fit_on_past(model: Recommender, past: Ratings, whole: Ratings, progress: Progress) -> Recommender:
    """A copy fitted on an earlier part of the data. Its business rules may name items that only came later."""
    rules = model.business_rules
    Steering.bind(rules, whole)  # a mistyped id is still refused
    fitted = replace(model, business_rules=BusinessRules()).fit(past, progress=progress)
    return fitted._but(_steering=Steering.as_far_as_known(rules, past), _falls_back=model._falls_back)
