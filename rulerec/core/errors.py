"""Everything a user can cause. Each message names the cause and the way out."""

from rulerec.core.messages import Message, Setting


class RulerecError(Exception):
    """The base of all errors that input or settings can cause.

    Parameters
    ----------
    *parts : str or Setting
        The message, in parts: plain text, and the settings that it names.

    Examples
    --------
    >>> try:
    ...     rr.UserKNN(n_neighbors=0)
    ... except rr.RulerecError as error:
    ...     print(error.setting)
    n_neighbors
    """

    def __init__(self, *parts: str | Setting) -> None:
        super().__init__(*parts)

    @property
    def message(self) -> Message:
        """The text, which can be worded again with other names for its settings."""
        return Message(*self.args)

    @property
    def setting(self) -> str | None:
        """The name of the setting at fault, if there is one: the first that the message names."""
        named = self.message.settings
        return named[0].name if named else None

    def __str__(self) -> str:
        return str(self.message)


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
