"""The order in which a job is started, checked and timed."""

import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gk_bench.jobs.catalog import EAGER, INDUCTOR, JOBS, OURS
from gk_bench.jobs.report import Row
from gk_bench.peers import make_environment
from gk_bench.programs import Failure

# Long enough for the last contestant's threads to stop spinning.
SETTLE_SECONDS = 0.25


class Contestant:
    """A process with empty caches, which waits between its turns."""

    def __init__(self, name: str, job: str, threads: int, cleanup: ExitStack) -> None:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gk-bench-")))
        self.name, self.results, self.log = name, folder / "results.npz", folder / "log"
        environment = make_environment(threads) | {
            "GK_CACHE_MB": "0",
            "TORCHINDUCTOR_CACHE_DIR": str(folder / "inductor"),
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        command = [sys.executable, "-m", "gk_bench.jobs.worker", job, name, str(self.results)]
        self.process = cleanup.enter_context(
            subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=cleanup.enter_context(self.log.open("w")),
                env=environment,
                text=True,
            )
        )

    def take_turn(self) -> Any:
        assert self.process.stdin and self.process.stdout
        print(file=self.process.stdin, flush=True)
        if not (answer := self.process.stdout.readline()):
            status = f"status {self.process.wait()}"
            raise Failure(f"{self.name} failed: {self.log.read_text(errors='replace') or status}")
        time.sleep(SETTLE_SECONDS)
        return json.loads(answer)


class Race:
    def __init__(self, peers: list[str], threads: int, show: Callable[[str], None]) -> None:
        self.names = list(dict.fromkeys([EAGER, OURS, *peers]))
        self.threads, self.show = threads, show
        self.version = ""

    def measure(self, job: str, rounds: int) -> Row:
        row, contestants = Row(job), []
        with ExitStack() as cleanup:
            for name in self.names:
                self.show(f"{job}, first run: {name}")
                contestants.append(contestant := Contestant(name, job, self.threads, cleanup))
                row.first_seconds[name] = contestant.take_turn()["seconds"]
                if name == OURS or (name == INDUCTOR and not JOBS[job].is_random):
                    # Only now, as it needs NumPy.
                    agreement = importlib.import_module("gk_bench.jobs.agreement")
                    agreement.check(name, contestant.results, contestants[0].results)
            for number in range(1, rounds + 1):
                for contestant in contestants:
                    self.show(f"{job}, round {number}: {contestant.name}")
                    answer = contestant.take_turn()
                    row.rounds_seconds.setdefault(contestant.name, []).append(answer["seconds"])
                    self.version = answer["version"]
                    if contestant.name == OURS:
                        row.compilations, row.left = answer["compilations"], answer["left"]
        return row

    def measure_all(self, jobs: list[str], rounds: int) -> list[Row]:
        rows = []
        for job in jobs:
            try:
                rows.append(self.measure(job, rounds))
            except Failure as failure:
                raise Failure(f"{job}: {failure}") from None
        return rows
