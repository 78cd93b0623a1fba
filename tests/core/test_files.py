import io
import os
import sys
import zipfile
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core.files import replacing, would_replace, write_bytes

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd and limits on file size")


@contextmanager
def full_disk():
    """No file may grow past 20 bytes."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture(scope="module")
def writers():
    model = rr.GlobalRules().fit(rr.load_sample("toy"))
    table = pd.DataFrame({"n": np.random.default_rng(0).random(5000)})
    rules, graph = model.rules(), model.efig()
    business = rr.BusinessRules.from_yaml("rules:\n- {name: Recalled, action: block, items: [Item6]}\n")
    return {
        **dict.fromkeys(["csv", "xlsx", "parquet", "json"], lambda path: rr.write_table(table, path)),
        "pmml": lambda path: rr.write_rules(rules, path),
        "graphml": lambda path: rr.write_graphml(graph, path),
        "rulerec": lambda path: rr.save(model, path),
        "yaml": business.save,
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json", "pmml", "graphml", "rulerec", "yaml"])
def test_a_full_disk_is_named_and_leaves_the_old_file(tmp_path, writers, suffix):
    path = tmp_path / f"old.{suffix}"
    path.write_text("old")
    with pytest.raises(rr.DataError, match="Cannot write"), full_disk():
        writers[suffix](path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_an_open_stream_is_added_to(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("ab") as stream:
        link = tmp_path / "stdout"
        link.symlink_to(f"/dev/fd/{stream.fileno()}")
        assert would_replace(log)
        assert not would_replace(link)
        rr.write_table(pd.DataFrame({"n": [1]}), link, "csv")
        stream.write(b"later\n")
    assert log.read_text() == "earlier\nn\n1\nlater\n"


def test_a_zip_that_is_appended_to_a_stream_is_whole(tmp_path):
    with (
        (tmp_path / "out").open("ab") as stream,
        replacing(f"/dev/fd/{stream.fileno()}") as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        archive.writestr("part", bytes(100_000))
    assert zipfile.ZipFile(io.BytesIO((tmp_path / "out").read_bytes())).read("part") == bytes(100_000)


def test_a_read_only_file_stays(tmp_path, monkeypatch):
    path = tmp_path / "kept.csv"
    path.write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # a file's mode would not stop the administrator
    with pytest.raises(rr.DataError, match="read-only"):
        write_bytes(b"new", path)
    assert path.read_text() == "old"
