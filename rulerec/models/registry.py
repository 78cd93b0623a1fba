"""The methods that the app, the command and the lessons offer, and the settings that each starts from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rulerec.core.errors import SettingError
from rulerec.data.ratings import Ratings
from rulerec.discover.thresholds import fitting_policy
from rulerec.mining.policies import Apriori, IMSApriori, MSApriori
from rulerec.models.base import Recommender
from rulerec.models.baselines import Popular, UserKNN
from rulerec.models.nrr.rule_models import NRR, GlobalRules
from rulerec.models.personal_rules.model import SAMPLE_CHOICES, WeightedNRR
from rulerec.models.reference import EASE, Random
from rulerec.models.timely import BuyAgain, Trending

DEFAULT = "weighted"  # the key of the method that the app and the command open on
PAPER = "nrr"  # the key of the paper's method


@dataclass(frozen=True, eq=False)
class Method:
    """A model as the app and the command offer it."""

    key: str  # stands for it in a link, and after `--method`
    title: str
    description: str  # a line that tells a newcomer what it does
    color: str  # in charts, as "#rrggbb"
    model: type[Recommender]  # it can be built without arguments
    reference: bool = False  # only measured against: evaluations offer it, and the sidebar does not
    suits: Callable[[Ratings], bool] = lambda ratings: True  # whether it is worth offering on some data
    needs: str = "what it goes by"  # what data that it does not suit lacks, such as "dates"
    # By the name of a sample, an unfitted model whose settings suit it.
    sample_defaults: Mapping[str, Recommender] = field(default_factory=dict)
    # The same for any other data. It must be quick.
    data_default: Callable[[Ratings], Recommender] | None = None
    # By the name of a sample, what `fit` chooses on it, so that nobody waits for the search.
    sample_choices: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def default(self, ratings: Ratings, sample: str | None = None) -> Recommender:
        """An unfitted model with the settings that suit some data. Others share it, so fit a copy."""
        if sample and sample in self.sample_defaults:
            return self.sample_defaults[sample]
        return self.data_default(ratings) if self.data_default else self.model()

    def chosen(self, sample: str | None) -> Mapping[str, Any]:
        """What `fit` is known to choose on a sample, for `fit(ratings, chosen=...)`. For other data, nothing."""
        return self.sample_choices.get(sample or "", {})


METHODS: dict[str, Method] = {}  # by key, in the order shown


def register(method: Method) -> None:
    """Offer a method in the app, the command and the lessons of this process. Its key and title must be new."""
    if method.key in METHODS or any(method.title == other.title for other in METHODS.values()):
        raise SettingError(
            f"There is already a method with the key {method.key!r} or the title {method.title!r}. Choose another."
        )
    METHODS[method.key] = method


def offered(ratings: Ratings | None = None) -> dict[str, Method]:
    """The methods to choose from for recommending: all but the references, and those that do not suit the data."""
    suited = {key: method for key, method in METHODS.items() if ratings is None or method.suits(ratings)}
    return {key: method for key, method in suited.items() if not method.reference}


def method_of(model: Recommender) -> Method | None:
    """The method that a model is of, if its class is registered."""
    return next((method for method in METHODS.values() if type(model) is method.model), None)


def title_of(model: Recommender) -> str:
    """What the app calls a model's method."""
    method = method_of(model)
    return method.title if method else type(model).__name__


register(
    Method(
        "weighted",
        "Personal rules",
        "Rules that hold among similar people, each with a learned weight. The most accurate.",
        "#e69500",
        WeightedNRR,
        # At the usual size, a neighborhood in the toy is everybody.
        sample_defaults={"toy": WeightedNRR(n_neighbors=4)},
        sample_choices=SAMPLE_CHOICES,
    )
)
register(
    Method(
        "nrr",
        "The paper’s method (NRR)",
        "Rules found around each similar person, which count by their confidence.",
        "#2f7ed8",
        NRR,
        sample_defaults={"toy": NRR(n_learn=3, n_predict=3)},
    )
)
register(
    Method(
        "global",
        "Global rules",
        "One set of rules, found among all users.",
        "#14a07a",
        GlobalRules,
        # The paper's thresholds find almost only single items, which leaves nothing to explore.
        sample_defaults={
            "movies": GlobalRules(IMSApriori(0.05, statistic="max")),
            "shop": GlobalRules(MSApriori(0.01, beta=0.5)),
            "toy": GlobalRules(Apriori(0.3)),
        },
        data_default=lambda ratings: GlobalRules(fitting_policy(ratings)),
    )
)
register(
    Method("knn", "Nearest neighbors", "What similar people rated highly. No rules.", "#c66fa8", UserKNN)
)
register(Method("popular", "Most popular", "The same list for everyone. No rules.", "#56b4e9", Popular))
register(
    Method(
        "trending",
        "Recent best sellers",
        "What is in demand now. No rules.",
        "#a3873a",
        Trending,
        suits=lambda ratings: ratings.time_span is not None,
        needs="dates",
    )
)
register(
    Method(
        "again",
        "Buy again",
        "What someone has bought most often. No rules.",
        "#7b6fd0",
        BuyAgain,
        suits=lambda ratings: ratings.has_repeats,
        needs="repeat purchases",
    )
)
register(
    Method("ease", "Black box (EASE)", "A strong model without reasons.", "#d5541c", EASE, reference=True)
)
register(Method("random", "Random", "Items drawn by chance.", "#8a94a6", Random, reference=True))
