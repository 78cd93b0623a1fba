"""What the command may write over, and how it ends when things go wrong."""

import errno
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import rulerec as rr
from rulerec.cli import exits
from rulerec.core.home import HOME

COMMAND = [sys.executable, "-m", "rulerec"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and /dev/stdout")


@pytest.mark.parametrize(
    "line",
    [
        "recommend data --all -o data/ratings.csv",
        "recommend data -o data/movies.csv",
        "neighbors data -o link.csv",
        "rules toy.csv --items data/movies.csv -o data/movies.csv",
        "evaluate toy.csv -o toy.csv",
        "recommend toy.csv --rules rules.yaml -o rules.yaml --format csv",
        "fit ratings -o ratings",
    ],
)
def test_no_input_is_written_over(run, tmp_path, line):
    Path("data").mkdir()
    for name in "data/ratings.csv", "ratings":
        Path(name).write_bytes(Path("toy.csv").read_bytes())
    Path("data/movies.csv").write_text("item_id,title\nItem1,One\n")
    Path("link.csv").hardlink_to("data/ratings.csv")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    ran = run(line)
    assert (ran.code, "would overwrite" in ran.err) == (2, True)
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("line", ["fit -o shop.rulerec", "recommend -o orders.csv", "report -o ann.html"])
def test_a_forgotten_file_replaces_nothing_with_the_movies(run, line):
    path = Path(line.split()[-1])
    path.write_text("mine")
    ran = run(line)
    assert (ran.code, path.read_text()) == (2, "mine")
    assert "--sample movies" in ran.err
    assert run(f"{line} --sample toy").code == 0
    assert path.read_bytes() != b"mine"


def test_an_unforeseen_error_is_named(run, monkeypatch):
    def fail(*_):
        raise EOFError("Ran out of input")

    monkeypatch.setattr(rr, "load_sample", fail)
    ran = run("recommend")
    assert ran.code == 70
    assert "EOFError('Ran out of input')" in ran.err


@pytest.mark.parametrize(("platform", "code"), [("win32", 141), ("linux", 1)])
def test_on_windows_an_invalid_argument_is_a_closed_pipe(monkeypatch, platform, code):
    monkeypatch.setattr(exits, "_discard_output", lambda: None)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(SystemExit) as end, exits.reporting_errors():
        raise OSError(errno.EINVAL, "Invalid argument")
    assert end.value.code == code


def test_a_closed_pipe_ends_it_quietly():
    command = [*COMMAND, "recommend", "-m", "popular", "--format", "csv", "--no-reasons"]
    with subprocess.Popen(command, cwd=HOME, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"user_id,item_id,title,score,rank\n"
        process.stdout.close()
        assert b"rror" not in process.stderr.read()
    assert process.returncode == 141


@posix_only
def test_standard_output_as_a_file_adds_to_a_log(tmp_path):
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("ab") as stream:
        subprocess.run(
            [*COMMAND, "methods", "--format", "csv", "-o", "/dev/stdout"], cwd=HOME, stdout=stream, check=True
        )
    assert log.read_text().startswith("earlier\nmethod,title,")


@posix_only
@pytest.mark.parametrize(("name", "code"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_termination_or_a_hang_up_leaves_no_file(tmp_path, name, code):
    number = getattr(signal, name)
    slow_to_write = ["-n", "500", "--no-reasons", "-o", tmp_path / "all.xlsx"]
    command = [*COMMAND, "recommend", "-m", "popular", *slow_to_write]
    # The tests may run under nohup, which the command would honor.
    with subprocess.Popen(
        command, cwd=HOME, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not any(tmp_path.iterdir()):
            time.sleep(0.05)
        process.send_signal(number)
    assert (process.returncode, list(tmp_path.iterdir())) == (code, [])
