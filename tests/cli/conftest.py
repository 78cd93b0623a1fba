import gc
import io
import shlex
import signal
import sys
from typing import NamedTuple

import pandas as pd
import pytest

import rulerec as rr
from rulerec.cli import main


class Run(NamedTuple):
    code: int
    out: str
    err: str

    def frame(self):
        return pd.read_csv(io.StringIO(self.out), dtype={"user_id": str, "item_id": str})


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.yaml").write_text("rules:\n- {name: Recalled, action: block, items: [Item6]}\n")
    rr.load_sample("toy").to_frame().drop(columns="liked").to_csv(tmp_path / "toy.csv", index=False)

    def run_command(line):
        monkeypatch.setattr(sys, "argv", ["rulerec", *shlex.split(line)])
        with pytest.raises(SystemExit) as end:
            main()
        return Run(end.value.code or 0, *capsys.readouterr())

    thresholds, handlers = gc.get_threshold(), {number: signal.getsignal(number) for number in signal.Signals}
    yield run_command
    gc.set_threshold(*thresholds)
    for number, handler in handlers.items():
        if signal.getsignal(number) != handler:
            signal.signal(number, handler)


@pytest.fixture(scope="module")
def toy():
    return rr.NRR(n_learn=3, n_predict=3).fit(rr.load_sample("toy"))
