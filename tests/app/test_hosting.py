"""Who may connect, on loopback, and what happens if the libraries' internals move."""

import re
from http.client import HTTPConnection

import pytest
from app_text import page_text
from starlette.formparsers import MultiPartParser

from benchmarks.serving import serve
from rulerec.core.home import HOME

# Loaded by the server's Python at its start. It replaces Streamlit's look-ups of the machine's addresses.
STUB = """
from pathlib import Path
from streamlit import net_util

log = Path(__file__).with_name("look-ups")
log.write_text("")
net_util.get_external_ip = net_util.get_internal_ip = lambda: log.write_text("asked") and None
"""
CARELESS_CONFIG = """
[server]
enableCORS = false
enableXsrfProtection = false
corsAllowedOrigins = ["http://other.example"]
"""
ACCEPTED, REFUSED = 101, 403


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    """A server started as docs/hosting.md says for a proxy, by someone with a careless config of their own."""
    home = tmp_path_factory.mktemp("home")
    (home / "sitecustomize.py").write_text(STUB)
    (home / ".streamlit").mkdir()
    (home / ".streamlit" / "config.toml").write_text(CARELESS_CONFIG)
    manual = (HOME / "docs" / "hosting.md").read_text(encoding="utf-8")
    hosts = re.search('STREAMLIT_SERVER_ALLOWED_HOSTS="(.*?)"', manual)[1]
    env = {"HOME": str(home), "PYTHONPATH": str(home), "STREAMLIT_SERVER_ALLOWED_HOSTS": hosts}
    with serve(HOME / "app.py", env=env) as server:
        assert (home / "look-ups").exists(), "The stub is not in place."
        yield server.url.removeprefix("http://"), home / "look-ups"


@pytest.mark.parametrize(
    ("host", "origin", "status"),
    [
        ("localhost:8501", "http://localhost:8501", ACCEPTED),
        ("127.0.0.1:8501", "http://127.0.0.1:8501", ACCEPTED),
        ("rules.example.org", "https://rules.example.org", ACCEPTED),
        ("localhost:8501", "http://other.example", REFUSED),
        ("localhost:8501", "http://localhost:3000", REFUSED),
        ("localhost:8501", "null", REFUSED),
        ("other.example", "http://other.example", REFUSED),
    ],
)
def test_only_the_apps_own_pages_connect_and_nothing_is_looked_up(hosted, host, origin, status):
    address, look_ups = hosted
    connection = HTTPConnection(address, timeout=60)
    handshake = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    connection.request("GET", "/_stcore/stream", headers=handshake | {"Host": host, "Origin": origin})
    assert connection.getresponse().status == status
    connection.close()
    assert look_ups.read_text() == ""


def test_the_recipe_for_an_open_port_keeps_this_machine_in():
    manual = (HOME / "docs" / "hosting.md").read_text(encoding="utf-8")
    assert {"localhost", "127.0.0.1"} < set(re.findall(r"--server.allowedHosts (\S+)", manual))


@pytest.mark.parametrize("page", ["data", "business_rules"])
def test_uploads_are_refused_when_an_internal_has_moved(open_app, monkeypatch, page):
    assert not any(uploader.proto.disabled for uploader in open_app(page, data="toy").file_uploader)
    monkeypatch.delattr(MultiPartParser, "spool_max_size")
    app = open_app(page, data="toy")
    assert {uploader.proto.disabled for uploader in app.file_uploader} == {True}
    assert "Uploads are off" in page_text(app)
