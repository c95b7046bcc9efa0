import os
import subprocess
import sys
import textwrap

import graphkernel
import pytest

os.environ.setdefault("GK_VERIFY_STAGES", "1")
os.environ.setdefault("GK_CACHE_MB", "0")


@pytest.fixture
def traces(monkeypatch):
    """Gets an item for each run of a function under jit, which cannot count its own."""
    made, trace = [], graphkernel._jit._Trace
    monkeypatch.setattr("graphkernel._jit._Trace", lambda *args: made.append(1) or trace(*args))
    return made


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in a process of its own, outside the checkout, and gives what it prints."""

    def run(program):
        command = [sys.executable, "-c", textwrap.dedent(program)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run
