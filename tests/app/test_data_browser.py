import io
import time

import pandas as pd
from playwright.sync_api import expect

import rulerec as rr
from benchmarks.serving import serve, settle
from rulerec.core.home import HOME

SCRIPT = "<img src=x onerror=document.title='ran'>"
BASKETS = [["=1+1", "*jam*"], ["=1+1", "*jam*", SCRIPT], ["beer", "nuts"]] * 10
ORDERS = "customer,product\n" + "".join(
    f"c{n},{item}\n" for n, basket in enumerate(BASKETS) for item in basket
)

# The app, with a mark on disk for each temporary file and for an upload that has been freed.
WATCHED_APP = """
import pathlib, tempfile, weakref
import streamlit as st
from rulerec.ui.app import shell

here = pathlib.Path(__file__).parent
tempfile.SpooledTemporaryFile.rollover = lambda file: (here / "spooled").touch()
shell.run()
if "upload" in st.session_state:
    weakref.finalize(st.session_state["upload"].ratings, (here / "freed").touch)
"""


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    page.get_by_role("button", name="Use this data").click(timeout=120_000)
    page.get_by_role("heading", name=name, exact=True).wait_for()
    settle(page)


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    return io.BytesIO(started.value.path().read_bytes())


def test_from_an_upload_to_its_downloads(visitor):
    page = visitor("data?data=toy")
    upload(page, "*my* orders.csv", ORDERS)
    model = rr.load(download(page, "Download the model"))
    assert model.ratings.n_users == 30

    page.get_by_role("button", name="Recommend for everyone").click()
    lists = pd.read_parquet(download(page, "Parquet"))
    assert lists.loc[lists["user_id"] == "c0", "title"].iloc[0] == SCRIPT

    other = visitor(page.url.split("/", 3)[3])
    expect(other.get_by_text("needs that file")).to_be_visible()
    assert "jam" not in other.content()

    page.get_by_role("button", name="See recommendations").click()
    page.get_by_text("*jam*").first.wait_for()
    assert page.title() != "ran"


def test_an_upload_never_touches_the_disk_and_goes_with_its_visitor(browser, tmp_path):
    (script := tmp_path / "app.py").write_text(WATCHED_APP)
    with serve(
        script, env={"PYTHONPATH": str(HOME)}, options=["--server.disconnectedSessionTTL=9"]
    ) as server:
        page = browser.new_page()
        page.goto(f"{server.url}/data?data=toy")
        settle(page)
        upload(page, "large.csv", ORDERS + "c1,tea\n" * 300_000)
        assert not (tmp_path / "freed").exists()
        page.close()
        deadline = time.monotonic() + 30
        while not (tmp_path / "freed").exists() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert (tmp_path / "freed").exists()
    assert not (tmp_path / "spooled").exists()
