"""Everything a user can cause. Each message names the cause and the way out."""


class RulerecError(Exception):
    """The base of all errors that input or settings can cause."""


class DataError(RulerecError, ValueError):
    """Data that cannot be used as it is."""


class SettingError(RulerecError, ValueError):
    """A setting outside its range, or a call that the model cannot serve."""


class UnknownUserError(RulerecError, LookupError):
    """A user id that the data does not hold."""


class UnknownItemError(RulerecError, LookupError):
    """An item id that the data does not hold."""


class NotFittedError(RulerecError):
    """A model was asked before `fit`."""


class BudgetError(RulerecError):
    """The settings yield more itemsets than the budget allows."""
