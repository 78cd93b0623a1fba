"""The methods that the course compares."""

from rulerec.mining.policies import IMSApriori
from rulerec.models.base import Recommender
from rulerec.models.baselines import Popular, UserKNN
from rulerec.models.nrr.rule_models import NRR, GlobalRules


def methods(*, small: bool) -> dict[str, Recommender]:
    """The paper's methods and popularity, by name. On a lesson's table the neighborhoods shrink to three people."""
    return {
        "Most popular": Popular(),
        "Nearest neighbors": UserKNN(3) if small else UserKNN(),
        "Global rules": GlobalRules(min_count=2) if small else GlobalRules(IMSApriori(0.03, statistic="max")),
        "NRR": NRR(n_learn=3, n_predict=3) if small else NRR(),
    }
