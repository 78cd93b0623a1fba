"""The data sets a visitor can choose: the samples, the file the app was started on, and their own upload."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import streamlit as st
from propcache import cached_property

import rulerec as rr
from rulerec.core.memo import Memo
from rulerec.core.parallel import Progress
from rulerec.models import registry
from rulerec.models.capabilities import learns_at_fit
from rulerec.ui.app import link, opening

SAMPLE_TITLES = {
    "movies": "Movies (MovieLens)",
    "supermarket": "Supermarket (84.51°)",
    "shop": "Shop (synthetic)",
    "toy": "Toy example (constructed)",
}
_FIRST_USERS = {"movies": "515", "supermarket": "1149"}  # people whose lists make the idea plain


class _Fitted(NamedTuple):
    """A model as the cache holds it."""

    model: rr.Recommender

    @property
    def nbytes(self) -> int:
        return (16 << 20) + getattr(self.model, "nbytes", 0)  # with room for the answers it remembers


@dataclass(eq=False)
class Dataset:
    """Data, how the app opens on it, and the models that have been fitted on it."""

    key: str  # a sample's name, "file" or "upload"
    title: str
    ratings: rr.Ratings
    code: str  # the Python expression that loads it
    method: str = registry.DEFAULT  # the key of the method it opens on
    saved: rr.Recommender | None = None  # the fitted model, where the file was one
    note: str = ""  # where the settings come from
    business_rules: "rr.BusinessRules | None" = None  # those it came with
    _models: Memo = field(default_factory=lambda: Memo(256))
    _learning: Lock = field(default_factory=Lock)
    _learned: tuple[int, int] = (0, 1)  # the progress of whoever holds the lock

    @property
    def sample(self) -> str | None:
        """Its name, if it is a sample."""
        return self.key if self.key in SAMPLE_TITLES else None

    @property
    def file_stem(self) -> str:
        """Its name, for the start of a download's."""
        return self.sample or Path(self.title).stem

    @property
    def first_user(self) -> str | None:
        """The id of the user that a sample opens on, where one was picked."""
        return _FIRST_USERS.get(self.key)

    @cached_property
    def rules_name(self) -> str:
        """The name under which a browser keeps its business rules. Two files of one name must not share them."""
        if self.sample:
            return f"rules:{self.key}"
        identity = _served()["path"] if self.key == "file" else [self.title, *self.ratings.item_ids]
        return f"rules:{hashlib.sha256(ascii(identity).encode()).hexdigest()}"

    def default_model(self, method: str) -> rr.Recommender:
        """The unfitted model that a method starts from on this data."""
        if self.saved is not None and type(self.saved) is registry.METHODS[method].model:
            return replace(self.saved, business_rules=rr.BusinessRules())
        return registry.METHODS[method].default(self.ratings, self.sample)

    def known_choices(self, settings: rr.Recommender) -> Mapping[str, Any]:
        """What `fit` need not search for, since a saved model or the registry knows it."""
        if self.saved is not None and type(self.saved) is type(settings):
            return self.saved.chosen
        method = registry.method_of(settings)
        return method.chosen(self.sample) if method else {}

    def fitted(self, settings: rr.Recommender, progress: Progress | None = None) -> rr.Recommender:
        """A fitted copy of a model. Visitors with equal settings share it, and it goes when the data goes."""

        def report(done: int, total: int) -> None:
            self._learned = done, total
            if progress:
                progress(done, total)

        def fit() -> _Fitted:
            chosen = self.known_choices(settings)
            return _Fitted(replace(settings).fit(self.ratings, progress=report, chosen=chosen))

        if self.saved is not None and self.saved.settings == settings.settings:
            return self.saved.with_rules(None)
        if settings.settings in self._models or not learns_at_fit(settings):
            return self._models.get(settings.settings, fit).model
        with self._turn_to_learn(progress):
            return self._models.get(settings.settings, fit).model

    @contextmanager
    def _turn_to_learn(self, progress: Progress | None) -> Iterator[None]:
        """A class that clicks at once waits for one fit, and does not start thirty."""
        while not self._learning.acquire(timeout=0.1):
            if progress:
                progress(*self._learned)
        self._learned = 0, 1
        try:
            yield
        finally:
            self._learning.release()


def titles() -> dict[str, str]:
    """The choices, by key. The first is the default."""
    served = {"file": Path(_served()["path"]).name} if _served() else {}
    upload = st.session_state.get("upload")
    return served | SAMPLE_TITLES | ({"upload": f"Yours: {upload.title}"} if upload else {})


def current() -> Dataset:
    """The data that the link names."""
    choices = titles()
    if link.text("data") == "upload" and "upload" not in choices:
        _await_upload()
    key = link.choice("data", choices, next(iter(choices)))
    if key == "upload":
        link.text("file")  # reading it keeps the file's name in the URL
        return st.session_state["upload"]
    if key == "file" and key not in _shared:
        with st.spinner("Reading the file…"):
            return opening_dataset()
    return opening_dataset() if key == "file" else sample(key)


def _await_upload() -> None:
    """Put a link that was made on an upload aside, until that file comes."""
    name = f"“{link.quoted('file')}”" if link.text("file") else "a file"
    st.session_state["awaited_link"] = {key: link.texts(key) for key in st.query_params}
    link.clear()
    link.reject(
        "data", f"This link was made on an upload, and needs that file. Upload {name} on the Data page."
    )


def choose(key: str) -> None:
    """Users, items and settings belong to one data set, so a change of data starts afresh."""
    link.clear()
    link.put(data=key, file=st.session_state["upload"].title if key == "upload" else None)


def use_upload(dataset: Dataset, same_data: bool = False) -> None:
    """Make an upload this visitor's data. It lives in their session alone. A link that waited for it resumes.

    With `same_data`, it is their file read again, such as with titles, and their user and settings stay.
    """
    st.session_state["upload"] = dataset
    if same_data and link.text("data") == "upload":
        return
    choose("upload")
    awaited = st.session_state.pop("awaited_link", {})
    if awaited.get("file") == [dataset.title]:
        link.put(**awaited)


def forget_upload() -> None:
    """Drop the upload and what the session derived from it. The browser keeps its business rules."""
    st.session_state.pop("upload", None)
    st.session_state.get("dataset_state", {}).pop("upload", None)
    choose(next(iter(titles())))


def session_state_of(dataset: Dataset) -> dict[str, Any]:
    """What this session has in hand for a data set. A new upload starts with nothing."""
    states = st.session_state.setdefault("dataset_state", {})
    owner, state = states.get(dataset.key, (None, {}))
    if owner is not dataset:
        state = {}
        states[dataset.key] = dataset, state
    return state


# The samples and the served file are loaded once, for all visitors. The server starts on it before any session.
_shared: dict[str, Dataset] = {}
_loading = {key: Lock() for key in [*SAMPLE_TITLES, "file"]}


def sample(name: str) -> Dataset:
    """A sample, by its name."""
    return _loaded_once(
        name, lambda: Dataset(name, SAMPLE_TITLES[name], rr.load_sample(name), f"rr.load_sample({name!r})")
    )


def opening_dataset() -> Dataset:
    """The file that the app was started on, or else the first sample."""
    served = _served()
    if not served:
        return sample(next(iter(SAMPLE_TITLES)))
    path, options = Path(served["path"]), served.get("options", {})
    return _loaded_once("file", lambda: Dataset("file", **opening.dataset_fields(path, options)))


def _loaded_once(key: str, load: Callable[[], Dataset]) -> Dataset:
    with _loading[key]:
        if key not in _shared:
            _shared[key] = load()
    return _shared[key]


def _served() -> dict[str, Any]:
    return json.loads(os.environ.get("RULEREC_DATA") or "{}")
