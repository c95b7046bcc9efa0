"""Runs each piece of work in a process of its own, and notes that process's peak memory.

Linux counts a parent's resident size in its child's peak, so this process never loads a model.
"""

import importlib.util
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from gk_bench.programs import GK_BENCH, Failure


class Finished(NamedTuple):
    printed: str
    peak_bytes: int

    @property
    def answer(self) -> Any:
        return json.loads(self.printed)


def find_missing(*packages: str) -> str | None:
    missing = [package for package in packages if not importlib.util.find_spec(package)]
    return f"{' and '.join(missing)} in {sys.executable}" if missing else None


def run_process(
    command: list[str | Path], job: str, text: str = "", environment: dict[str, str] | None = None
) -> Finished:
    with tempfile.TemporaryDirectory(prefix="gk-bench-") as folder:
        given, printed, log = (Path(folder, name) for name in ("in", "out", "log"))
        given.write_text(text)
        with given.open() as stdin, printed.open("w") as stdout, log.open("w") as stderr:
            child = subprocess.Popen(
                command, stdin=stdin, stdout=stdout, stderr=stderr, env=environment
            )
        try:
            _, status, usage = os.wait4(child.pid, 0)  # Popen.wait would discard the usage.
        except KeyboardInterrupt:
            child.kill()
            child.wait()
            raise
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != 0:
            cause = log.read_text(errors="replace").strip() or f"status {child.returncode}"
            raise Failure(f"{job} failed: {cause}")
        return Finished(printed.read_text(errors="replace"), usage.ru_maxrss * 1024)


def run_module(module: str, request: dict[str, Any], job: str) -> Finished:
    """Runs a module of this package, with the request as JSON on its input."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(GK_BENCH), *sys.path[1:]]),
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "HF_HUB_DISABLE_TELEMETRY": "1",
        "OPENBLAS_NUM_THREADS": "1",  # NumPy's idle threads would spin beside a peer's.
    }
    command: list[str | Path] = [sys.executable, "-m", f"gk_bench.models.{module}"]
    return run_process(command, job, json.dumps(request, default=str), environment)
