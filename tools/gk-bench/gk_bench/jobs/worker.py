"""The process in which one contestant does one job. It answers each line of its input in JSON."""

import json
import logging
import os
import statistics
import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy
import torch

from gk_bench.jobs import recipes
from gk_bench.jobs.catalog import EAGER, OURS

# A turn has at least so many runs, and takes at least so long.
LEAST_RUNS, LEAST_SECONDS = 3, 1.0


class Notes(logging.Handler):
    """Keeps what our back end says that it did."""

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[str] = []
        log = logging.getLogger("graphkernel")
        log.setLevel(logging.INFO)
        log.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())

    def count(self, start: str) -> int:
        return sum(message.startswith(start) for message in self.messages)


def time_turn(run: recipes.Run) -> float:
    run()
    times: list[float] = []
    while len(times) < LEAST_RUNS or sum(times) < LEAST_SECONDS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def work(job: str, contestant: str, results_file: str) -> Iterator[dict[str, Any]]:
    """Answers first for the first run, and then for each turn."""
    notes, seconds = Notes(), 0.0

    def compile(model: Any) -> Any:
        """Loading a back end counts towards the first run. Loading a model does not."""
        nonlocal seconds
        start = time.perf_counter()
        if contestant != EAGER:
            model = torch.compile(
                model, backend="graphkernel" if contestant == OURS else contestant
            )
        seconds += time.perf_counter() - start
        return model

    torch.manual_seed(0)
    run = getattr(recipes, job)(compile)
    start = time.perf_counter()
    results = run()
    seconds += time.perf_counter() - start
    numpy.savez(results_file, **{name: x.numpy() for name, x in results.items()})
    del results
    while True:
        counts = {"compilations": notes.count("compiled"), "left": notes.count("left to PyTorch")}
        yield {"seconds": seconds, "version": f"torch {torch.__version__}", **counts}
        seconds = time_turn(run)


def main() -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A package may print.
        for _, answer in zip(sys.stdin, work(*sys.argv[1:])):
            print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
