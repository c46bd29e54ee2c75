"""Machines with other code pages, little memory, or nowhere to write."""

import io
import runpy
import sys

import numba
import numpy as np
import pyarrow as pa
import pytest

import guildgraph.api as gg
from guildgraph.model import jit
from support.commands import call

NAME = "龍之谷 Ærø"


@pytest.mark.parametrize("output", ["table", "csv", "json"])
def test_redirected_output_is_utf_8_under_any_code_page(server, capsys, monkeypatch, output):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert call(capsys, "query", f"RETURN '{NAME}' AS guild", "--format", output).status == 0
    assert NAME in sys.stdout.buffer.getvalue().decode()


@pytest.mark.parametrize("allocate", [np.empty, pa.allocate_buffer, bytearray])
def test_running_out_of_memory_gives_no_traceback(capsys, monkeypatch, allocate):
    monkeypatch.setattr(gg, "worlds", lambda: allocate(2**58))
    outcome = call(capsys, "worlds", "list")
    assert (outcome.status, outcome.err[:21]) == (1, "Error: Out of memory.")


def test_kernels_run_where_no_cache_can_be_written(tmp_path, monkeypatch, caplog):
    # A file in a folder's place stops even root.
    (tmp_path / "__pycache__").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "__pycache__"))
    (tmp_path / "kernel.py").write_text("def double(x):\n    return 2 * x\n")
    assert jit.kernel(runpy.run_path(str(tmp_path / "kernel.py"))["double"])(21) == 42
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_a_failure_to_clean_up_after_ctrl_c_is_no_traceback(capsys, monkeypatch):
    def interrupted():
        try:
            raise KeyboardInterrupt
        finally:
            raise BufferError("Existing exports of data")

    monkeypatch.setattr(gg, "worlds", interrupted)
    outcome = call(capsys, "worlds", "list")
    assert (outcome.status, outcome.err) == (130, "")
