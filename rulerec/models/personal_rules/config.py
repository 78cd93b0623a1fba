"""The constants of Personal rules. `python -m benchmarks.ablation` shows what each one earns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Config:
    """What is the same for all data. What is learned from the data is in `formula.Mix`."""

    # ---- The weights. An item's size is relative: 1 for that of an average rating's item.
    head_items: int = 1200  # the most rated, which are regressed on each other
    rules_per_item: int = 200  # the heaviest rules that an item of the head keeps, on average
    companions: int = 32  # the closest items, on which each other item is regressed
    dislike_input: float = 0.6  # what a dislike is in the regression, where a like is 1
    heavy_user_damping: float = 0.7  # a user counts by (1 + their inputs) ** -this
    penalty_growth: float = 0.45  # the penalty on the weights from x grows with x's size ** this
    right_damping: float = 0.23  # a weight is multiplied by its right side's size ** -this
    shrinkage: float = 2.0  # a rule that this many people are behind keeps half its weight
    reversed_share: float = 0.35  # what is left of a rule towards a rare item when it is turned around
    sequence_reach: int = 200  # the later ratings over which a like stops counting as following an item

    # ---- The score
    dislike_strength: float = 0.5  # having chosen an item says something, even if it disappointed
    support_damping: float = 0.5  # a rule's support is multiplied by the size of each of its sides ** -this

    # ---- The forecast of demand. Time is counted in periods, each of which holds a share of all likes.
    period: float = 0.1
    half_lives: tuple[float, ...] = (1 / 64, 1 / 16, 1 / 4, 1)  # in periods
    forecast_cuts: int = 12  # the moments, half a period apart, on which the forecast is fitted
    count_prior: float = 0.1  # added to every count, so that one order makes no trend
    forecast_pull: float = 0.01  # towards counting all half-lives alike

    # ---- Learning the mix
    validation_periods: int = 2
    validation_users: int = 1000  # in each period
    validation_ratings: int = 80_000  # of those users, in all
    candidates: int = 100  # each user's best items, among which their likes are to be told from the rest
    pull: float = 1.0  # towards the mix that learning starts from, as the evidence of so many users
