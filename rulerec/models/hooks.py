"""What a model supplies. Lists, reasons, why-not, what-if and counterfactuals are all built from these hooks."""

from abc import ABC, abstractmethod
from copy import copy
from typing import ClassVar, NamedTuple, Self

import numpy as np

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.errors import NotFittedError
from rulerec.core.parallel import Progress
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import counts, why_not
from rulerec.explain.terms import CountedRule, ScoreParts, Term, Vote
from rulerec.explain.why_not import MissingLike, Obstacle
from rulerec.models.business.steering import Steering


class Traits(NamedTuple):
    """What a class of model declares about itself. `models.capabilities` answers from it."""

    learns_at_fit: bool = False  # `fit` takes long enough to report progress
    repeats: bool = False  # it gives meaningful scores to items that someone already has
    personal: bool = True  # its lists depend on what someone likes


class Hooks(ABC):
    """A model writes `_scores` and `_rows`. The other hooks have defaults that are true of any model.

    Their names start with an underscore because users never call them. `listing` and `counterfactual` do.
    """

    traits: ClassVar[Traits] = Traits()
    _ratings: Ratings
    _steering = Steering()  # its business rules, bound to the data
    _repeats = False  # whether lists may hold what someone already has
    _falls_back = False  # whether popular items stand in for an empty list

    def _but(self, **state: object) -> Self:
        """A copy that shares all that was learned, and differs in this state."""
        model = copy(self)
        vars(model).update(state)  # past a recommender's `__setattr__`, which refuses to change a field
        return model

    @property
    def ratings(self) -> Ratings:
        """The data that it was fitted on."""
        if not hasattr(self, "_ratings"):
            raise NotFittedError(f"This {type(self).__name__} has no data yet. Call .fit(ratings) first.")
        return self._ratings

    @property
    def neighborhoods(self) -> dict[str, int]:
        """The size of each neighborhood, by its job: "learn" (rules are counted in it) or "predict"."""
        return {}

    def describe_drivers(self) -> str:
        """A sentence on what drives its lists on this data, if it has learned that."""
        return ""

    def _fit(self, ratings: Ratings, progress: Progress) -> None:  # noqa: B027 (lazy models have nothing to do)
        """Whatever cannot wait for the first question."""

    @abstractmethod
    def _scores(self, profile: Profile) -> Floats:
        """A new array with a score for every item. The caller clears those that may not be listed."""

    @abstractmethod
    def _rows(self, profile: Profile, item: int) -> list[Term]:
        """The terms that the item's score is the sum of."""

    # What is never listed

    def _excluded(self, profile: Profile) -> Ints:
        """The items that are never listed for this profile. A repeat must be something that they like."""
        if self._repeats and self.traits.repeats:
            return np.setdiff1d(profile.seen, profile.liked, assume_unique=True)
        return profile.seen

    @property
    def _withheld(self) -> Flags:
        """The items that are listed for nobody, unless a business rule suggests them."""
        return self.ratings.fees

    # Shortcuts

    def _leading_scores(self, profile: Profile, n: int) -> Floats | None:
        """Scores of unseen items, of which only the n highest need be right, if those are quicker to find."""
        return None

    def _scores_of(self, profile: Profile, items: Ints) -> Floats | None:
        """The scores of some unseen items, if those are quicker to find than all."""
        return None

    def _score_parts(self, profile: Profile, items: Ints) -> ScoreParts:
        """What the scores of some items are owed to, which is all that their reasons need."""
        return ScoreParts.of_terms(profile, [self._rows(profile, item) for item in items.tolist()])

    # The people behind a score

    def _neighbors(self, profile: Profile) -> tuple[Ints, Floats]:
        """Everyone in a neighborhood of the profile and their similarities, most similar first."""
        return np.empty(0, np.int32), np.empty(0)

    def _counted(self, profile: Profile, row: Term) -> Ints:
        """The users among whom a row's counts were taken."""
        if row.scope == "own" and isinstance(row, CountedRule):
            return self._neighbors(profile)[0][: row.people]
        if isinstance(row, Vote):
            return np.array([self.ratings.user_index(row.user_id)])
        return np.arange(self.ratings.n_users)

    def _witnesses(self, profile: Profile, row: Term, item: int) -> Ints:
        """The neighbors who share the credit for one of an item's rows, where it is no one neighbor's own."""
        return np.empty(0, np.int32)

    def _are_common(self, profile: Profile, items: Ints) -> Flags:
        """Which of these items a personal model lists for being common, as it would for anyone."""
        return np.zeros(len(items), bool)

    # Why not?

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        """Why the model gives a listable item a score of 0 or less.

        Override it to name the cause in the model's own terms, with the builders in `explain.why_not` or an
        `Obstacle(cause, sentence, numbers)`.
        """
        terms = [row.contribution for row in self._rows(profile, item)]
        return why_not.from_terms(terms, int(self.ratings.like_counts[item]))

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        """Likes the profile lacks whose rules would score the item higher, the most helpful first."""
        return []

    # Counterfactuals

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """About how much each of the items (columns) loses without each of `profile.liked` (rows).

        It only steers the search for a counterfactual, so it should be quick, and may be rough. The default
        credits the uplift of the first item, the one in question, and takes its rivals to stand still.
        """
        losses = np.zeros((len(profile.liked), len(items)))
        losses[:, :1] = self._score_parts(profile, items[:1]).by_rating[profile.is_like]
        return losses

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats] | None:
        """The least and the most each item can score, whichever likes are taken back, if that is known."""
        return None


class ByLikeCount(Hooks):
    """Scores an item by its number of likes. `Popular` does, and so does any list that has nothing to go on."""

    def _scores(self, profile: Profile) -> Floats:
        return self.ratings.like_counts.astype(np.float64)

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        likes = float(self.ratings.like_counts[item])
        return [counts.overall(self.ratings, item, likes)] if likes else []
