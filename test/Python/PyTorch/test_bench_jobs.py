"""`gk-bench --jobs`, on the one job that needs no other package."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

GK_BENCH = Path(__file__).parents[3] / "tools/gk-bench"


def run(*flags):
    command = [sys.executable, "-B", GK_BENCH, "--jobs", *flags]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_a_job_beside_eager(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    file = tmp_path / "jobs.json"
    done = run("--filter=train_transformer", "--peers=none", "--rounds=1", f"--json={file}")
    assert done.returncode == 0, done.stderr
    assert "geometric mean, training" in done.stdout
    (job,) = json.loads(file.read_text())["jobs"]
    assert (job["compilations"], job["left"]) == (2, 1)
    assert set(job["median_seconds"]) == set(job["first_seconds"]) == {"gk", "eager"}


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--peers=xla", "'xla' is not one of eager, inductor"),
        ("--filter=nothing", "matches none of bert_lengths"),
        ("--cpu=haswell", "--jobs goes with neither"),
    ],
)
def test_bad_flags(flag, message):
    assert message in run(flag).stderr


@pytest.mark.parametrize(("name", "factor"), [("loss", 1.01), ("gradient", 1.05), ("loss", np.nan)])
def test_wrong_results_end_the_run(tmp_path, monkeypatch, name, factor):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(GK_BENCH)
    from gk_bench.jobs.agreement import Failure, check

    for file, scale in ("right", 1), ("wrong", factor):
        np.savez(tmp_path / file, **{name: np.arange(9.0) * scale})
    with pytest.raises(Failure, match=f"gk's '{name}' is wrong"):
        check("gk", tmp_path / "wrong.npz", tmp_path / "right.npz")
