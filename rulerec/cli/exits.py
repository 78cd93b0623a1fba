"""How the command ends: each error as a message and an exit code, and no half-written file after a signal."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import rulerec as rr
from rulerec.cli import flags, terminal
from rulerec.core.errors import BudgetError, RulerecError, SettingError
from rulerec.core.files import discard_unfinished, is_closed_pipe

BAD_DATA = 1
BAD_USAGE = 2
QUESTION = 3
UNKNOWN_ID = 4
FAULT = 70
_AFTER_SIGNAL = 128  # shells add the number of the signal to this
CLOSED_PIPE = _AFTER_SIGNAL + 13


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End any failure with a message and a code. Left to Typer, an EOFError would say only "Aborted."."""
    try:
        yield
        sys.stdout.flush()
    except Exception as error:
        if is_closed_pipe(error):
            _discard_output()
            sys.exit(CLOSED_PIPE)
        _fail(*_message_and_code(error))


def _message_and_code(error: Exception) -> tuple[str, int]:
    """What to tell the user of an error, and what to tell a script."""
    if isinstance(error, SettingError | BudgetError):
        return flags.worded(error.message), BAD_USAGE
    if isinstance(error, RulerecError):
        if isinstance(error, rr.AmbiguousFileError):
            return terminal.question_text(error), QUESTION
        return flags.worded(error.message), UNKNOWN_ID if isinstance(error, LookupError) else BAD_DATA
    if isinstance(error, MemoryError):
        return "This does not fit in the free memory. Raise the minimum support, or use less data.", BAD_DATA
    if isinstance(error, OSError):
        return f"{error}. Check the path, its permissions and the free space.", BAD_DATA
    if sys.flags.dev_mode:
        raise error
    return f"A fault in rulerec: {error!r}. To see where, put 'python -X dev -m' before the command.", FAULT


def _fail(message: str, code: int) -> NoReturn:
    """Say what went wrong, and exit."""
    terminal.note(f"rulerec: {message}")
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    sys.exit(code)


def _discard_output() -> None:
    """Drop what standard output could not take, or Python would report the failure again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def exit_cleanly_on_signals() -> None:
    """Make a termination or a hang-up leave no half-written file."""
    for name in "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK":
        number = getattr(signal, name, None)  # no system has all four
        if number and signal.getsignal(number) != signal.SIG_IGN:  # nohup asks us to carry on
            signal.signal(number, _on_signal)


def _on_signal(number: int, _frame: object) -> NoReturn:
    """Clean up first, since exiting waits for the threads to finish their jobs."""
    discard_unfinished()
    sys.exit(_AFTER_SIGNAL + number)
