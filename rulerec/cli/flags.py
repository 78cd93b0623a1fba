"""The library's settings as the flags that stand for them, for messages that say what to type."""

import re
import shlex
import sys
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from rulerec.cli.options import READER_NAMES, Reading, Settings
from rulerec.core.messages import Message, Setting

_NEEDS_NO_QUOTES = re.compile(r"[\w.:/=+-]+")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')


def flag(name: str) -> str:
    """The flag of an option: `n_learn` has `--n-learn`."""
    return "--" + name.replace("_", "-")


# By the argument of `read_ratings`. These have a table of their own, since `split` and `item` mean
# something else once the file is read.
READING_FLAGS = {READER_NAMES.get(field.name, field.name): flag(field.name) for field in fields(Reading)}

_OWN_OPTIONS = (
    "at dates days density folds max_users method min_confidence n protocol repeats scheduler split"
)
OTHER_FLAGS = {
    **READING_FLAGS,
    **{field.name: flag(field.name) for field in fields(Settings)},
    **{name: flag(name) for name in _OWN_OPTIONS.split()},
    "n_jobs": "--jobs",
    "rng": "--seed",
}


def worded(message: str, known: Mapping[str, str] = OTHER_FLAGS) -> str:
    """A message of the library, with a flag for each setting that has one."""

    def name_of(setting: Setting) -> str:
        if setting.name not in known:
            return str(setting)
        if setting.has_value and setting.value is not None:
            return as_typed({setting.name: setting.value}, known)
        return known[setting.name]

    return Message(message).worded(name_of)


def as_typed(arguments: Mapping[str, Any], known: Mapping[str, str]) -> str:
    """Arguments of the library as one would type them, such as `--missing 99 --no-header`."""
    words = []
    for name, value in arguments.items():
        if value is True:
            words.append(known[name])
        elif value is False or value in ([], ()):
            words.append("--month-first" if name == "day_first" else "--no" + known[name][1:])
        elif isinstance(value, dict):
            words += [f"{known[name]} {quoted(f'{column}={role}')}" for column, role in value.items()]
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [known[name], quoted(str(each))]
    return " ".join(words)


def quoted(text: str) -> str:
    """Text as one argument. Double quotes work in every shell; Windows' cmd has no single ones."""
    if _NEEDS_NO_QUOTES.fullmatch(text):
        return text
    if sys.platform != "win32" and _SPECIAL_IN_DOUBLE_QUOTES.search(text):
        return shlex.quote(text)
    return '"' + text.replace('"', '""') + '"'
