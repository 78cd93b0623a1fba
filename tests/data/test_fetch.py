import hashlib
import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from rulerec import DataError, SettingError, read_ratings
from rulerec.data import fetch as module
from rulerec.data.fetch import Download, fetch

PACKED = io.BytesIO()
with zipfile.ZipFile(PACKED, "w") as archive:
    archive.writestr("ml-1m/ratings.dat", "1::1::5::978300760\n1::2::3::978302109\n2::1::4::978301968\n")
    archive.writestr("ml-1m/movies.dat", "1::First (1995)::Comedy\n2::Second (1996)::Drama\n")
ZIP = PACKED.getvalue()


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback server takes the place of every real address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            local.requests += 1
            if local.status is None:
                return
            self.send_response(local.status)
            self.send_header("Content-Length", str(len(ZIP)))
            self.end_headers()
            self.wfile.write(local.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as local:
        local.requests, local.status, local.body = 0, 200, ZIP
        threading.Thread(target=local.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{local.server_port}/ml-1m.zip"
        monkeypatch.setattr(module, "DOWNLOADS", {"ml-1m": Download(url, hashlib.sha256(ZIP).hexdigest())})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield local
        local.shutdown()


def test_downloads_once_and_shows_progress(server, tmp_path, capsys):
    folder = fetch("ml-1m", tmp_path)
    assert folder == tmp_path / "ml-1m"
    assert list(read_ratings(folder).titles) == ["First (1995)", "Second (1996)"]
    shown = capsys.readouterr()
    assert f"{len(ZIP)}/{len(ZIP)}" in shown.err and not shown.out
    assert fetch("ml-1m", tmp_path) == folder
    assert server.requests == 1


def test_is_quiet_on_request(tmp_path, capsys):
    fetch("ml-1m", tmp_path, progress=False)
    assert capsys.readouterr() == ("", "")


def test_restores_missing_files_and_leaves_edited_ones(tmp_path):
    folder = fetch("ml-1m", tmp_path)
    (folder / "ratings.dat").unlink()
    (folder / "movies.dat").write_text("edited")
    fetch("ml-1m", tmp_path)
    assert (folder / "ratings.dat").exists()
    assert (folder / "movies.dat").read_text() == "edited"


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (200, ZIP[::-1], "checksum"),
        (200, ZIP[:40], "connection failed"),
        (404, ZIP, "answered 404"),
        (None, b"", "connection failed.*ml-1m.zip"),
    ],
    ids=["altered", "cut short", "not found", "no answer"],
)
def test_a_failed_download_says_why_and_leaves_nothing(server, tmp_path, status, body, message):
    server.status, server.body = status, body
    with pytest.raises(DataError, match=message):
        fetch("ml-1m", tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_zip_placed_by_hand_needs_no_network(server, tmp_path):
    (tmp_path / "ml-1m.zip").write_bytes(ZIP)
    assert read_ratings(fetch("ml-1m", tmp_path)).n_ratings == 3
    assert server.requests == 0


def test_refuses_an_unknown_name_and_a_bad_folder(tmp_path):
    with pytest.raises(SettingError, match="ml-1m"):
        fetch("ml-2m", tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(DataError, match="another folder"):
        fetch("ml-1m", tmp_path / "file")
