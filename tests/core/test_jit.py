"""A cache of compiled code that cannot be read or written costs only time.

These also fail if numba moves the internals that `kernel` leans on.
"""

import errno
import importlib.util
import os
import sys
from pathlib import Path

import pytest

SOURCE = """
from rulerec.core.jit import kernel, lowest_bit, unsigned

@kernel
def lowest(word):
    return lowest_bit(unsigned(word))
"""


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Each call imports the kernel anew, as another run of the program would."""
    path = tmp_path / "one_kernel.py"
    path.write_text(SOURCE)

    def load():
        spec = importlib.util.spec_from_file_location("one_kernel", path)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "one_kernel", module)
        spec.loader.exec_module(module)
        return module.lowest

    return load


def comes_from_the_cache(kernel):
    assert kernel(40) == 3
    return bool(kernel.stats.cache_hits)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("content", [b"", b"not a pickle"])
def test_a_damaged_cache_is_replaced(fresh_kernel, suffix, content):
    first = fresh_kernel()
    assert not comes_from_the_cache(first)
    (damaged,) = Path(first.stats.cache_path).glob(f"*.{suffix}")
    damaged.write_bytes(content)
    assert not comes_from_the_cache(fresh_kernel())
    assert comes_from_the_cache(fresh_kernel())


def test_a_full_disk_leaves_the_kernel_working(fresh_kernel, monkeypatch):
    def no_space(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    kernels = fresh_kernel(), fresh_kernel()
    monkeypatch.setattr(os, "replace", no_space)
    assert [comes_from_the_cache(kernel) for kernel in kernels] == [False, False]
