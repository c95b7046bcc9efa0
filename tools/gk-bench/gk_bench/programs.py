"""Runs other programs."""

import os
import subprocess
import sys
from pathlib import Path

GK_BENCH = Path(sys.argv[0]).resolve()
GK_RUN = GK_BENCH.with_name("gk-run")
GK_OPT = GK_BENCH.with_name("gk-opt")
GK_BENCH_PAIR = GK_BENCH.with_name("gk-bench-pair")

# The peers allocate their results in each call. With these, glibc keeps freed memory, so that
# page faults do not count against them.
KEEP_FREED_MEMORY = {
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
}


class Failure(Exception):
    """Ends gk-bench with a message."""


def run(*command: str | Path, text: str = "", environment: dict[str, str] | None = None) -> str:
    """Gives what the command prints, with `text` as its input."""
    environment = environment or os.environ | KEEP_FREED_MEMORY
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=environment)
    if done.returncode != 0:
        cause = done.stderr.strip() or f"status {done.returncode}"
        raise Failure(f"{Path(command[0]).name} failed: {cause}")
    return done.stdout
