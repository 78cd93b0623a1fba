"""The data sets a visitor can choose: the samples, the file the app was started on, and their own upload."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import streamlit as st

import rulerec as rr
from rulerec.core.memo import Memo
from rulerec.core.parallel import Progress
from rulerec.models.weighted import SAMPLE_PENALTIES
from rulerec.ui import link, opening

SAMPLE_TITLES = {
    "movies": "Movies (MovieLens)",
    "shop": "Shop (synthetic)",
    "toy": "Toy example (constructed)",
}

# The paper's global setting finds almost only single items, which leaves nothing to explore.
_GLOBAL_POLICIES = {
    "movies": rr.IMSApriori(0.05, statistic="max"),
    "shop": rr.MSApriori(0.01, beta=0.5),
    "toy": rr.Apriori(0.3),
}


class _Fitted(NamedTuple):
    model: rr.Recommender

    @property
    def nbytes(self) -> int:
        return (16 << 20) + getattr(self.model, "nbytes", 0)  # with room for the answers it remembers


@dataclass(eq=False)
class Dataset:
    key: str  # a sample's name, "file" or "upload"
    title: str
    ratings: rr.Ratings
    code: str  # the Python expression that loads it
    # Unfitted models that replace a method's usual settings, by the method's key in `METHODS`.
    defaults: dict[str, rr.Recommender] = field(default_factory=dict)
    method: str = "nrr"  # the method it opens on
    first_user: str = ""  # the user it opens on, in place of the first starter
    note: str = ""  # how the defaults were chosen
    business_rules: "rr.BusinessRules | None" = None  # those that a saved model came with
    _models: Memo = field(default_factory=lambda: Memo(256))
    _learning: Lock = field(default_factory=Lock)

    def fitted(self, settings: rr.Recommender, progress: Progress | None = None) -> rr.Recommender:
        """A fitted copy of a model. Visitors with equal settings share it, and it goes when the data goes."""

        def fit() -> rr.Recommender:
            return self._models.get(
                repr(settings), lambda: _Fitted(replace(settings).fit(self.ratings, progress=progress))
            ).model

        if not isinstance(settings, rr.WeightedNRR):
            return fit()
        # A class that clicks at once waits for one fit, and does not start thirty.
        while not self._learning.acquire(timeout=0.1):
            if progress:
                progress(0, 1)
        try:
            return fit()
        finally:
            self._learning.release()


def titles() -> dict[str, str]:
    """The choices, by key. The first is the default."""
    served = {"file": Path(_served()["path"]).name} if _served() else {}
    upload = st.session_state.get("upload")
    return served | SAMPLE_TITLES | ({"upload": f"{upload.title} (your upload)"} if upload else {})


def current() -> Dataset:
    choices = titles()
    if link.text("data") == "upload" and "upload" not in choices:
        name = f"“{link.text('file')[:100]}”" if link.text("file") else "a file"
        st.session_state["awaited_link"] = {key: link.texts(key) for key in st.query_params}
        link.clear()
        link.reject(
            "data", f"This link was made on an upload, and needs that file. Upload {name} on the Data page."
        )
    key = link.choice("data", choices, next(iter(choices)))
    if key == "upload":
        link.text("file")
        return st.session_state["upload"]
    return _served_file() if key == "file" else sample(key)


def use_upload(dataset: Dataset) -> None:
    """Make an upload this visitor's data. It lives in their session alone. A link that waited for it resumes."""
    st.session_state["upload"] = dataset
    choose("upload")
    awaited = st.session_state.pop("awaited_link", {})
    if awaited.get("file") == [dataset.title]:
        link.put(**awaited)


def choose(key: str) -> None:
    """Users, items and settings belong to one data set, so a change of data starts afresh."""
    link.clear()
    link.put(data=key, file=st.session_state["upload"].title if key == "upload" else None)


@st.cache_resource(show_spinner=False)
def sample(name: str) -> Dataset:
    defaults: dict[str, rr.Recommender] = {
        "nrr": rr.NRR(n_learn=3, n_predict=3) if name == "toy" else rr.NRR(),
        "weighted": rr.WeightedNRR(penalty=SAMPLE_PENALTIES[name]),
        "global": rr.GlobalRules(_GLOBAL_POLICIES[name]),
    }
    ratings, first_user = rr.load_sample(name), "42" if name == "movies" else ""
    return Dataset(
        name, SAMPLE_TITLES[name], ratings, f"rr.load_sample({name!r})", defaults, first_user=first_user
    )


def _served() -> dict:
    return json.loads(os.environ.get("RULEREC_DATA") or "{}")


@st.cache_resource(show_spinner="Reading the file, and trying settings on it…")
def _served_file() -> Dataset:
    path, options = Path(_served()["path"]), _served().get("options", {})
    return Dataset("file", **opening.dataset_fields(path, options))
