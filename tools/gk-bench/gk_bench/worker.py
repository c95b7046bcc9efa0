"""The process that hosts one Python peer. It answers each line of JSON with another."""

import importlib
import json
import os
import statistics
import sys
import time

from gk_bench import frameworks
from gk_bench.formulas import FORMULAS


def median_us(call: frameworks.Call) -> float:
    """Follows `gk-run --bench`: 50 ms of warm-up, then 250 ms or at least 7 calls."""

    def sample(seconds: float, least: int) -> list[float]:
        times: list[float] = []
        end = time.perf_counter() + seconds
        while len(times) < least or time.perf_counter() < end:
            start = time.perf_counter()
            call()
            times.append(time.perf_counter() - start)
        return times

    sample(0.05, 2)
    return statistics.median(sample(0.25, 7)) * 1e6


def serve(class_name: str) -> None:
    # What a framework prints must not mix with the answers.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

        def answer(value: object) -> None:
            print(json.dumps(value), file=answers, flush=True)

        numpy = importlib.import_module("numpy")
        framework = getattr(frameworks, class_name)()
        empty_call = framework.prepare(lambda _, x: [x + 1], [numpy.ones(1, "float32")])
        overhead_us = min(median_us(empty_call) for _ in range(2))
        answer(framework.version)

        for request in map(json.loads, sys.stdin):
            arrays = [numpy.load(file) for file in request["inputs"]]
            call = framework.prepare(FORMULAS[request["name"]], arrays)
            for file, result in zip(request["results"], call(), strict=True):
                numpy.save(file, numpy.asarray(result))
            answer(max(median_us(call) - overhead_us, 1))


if __name__ == "__main__":
    serve(sys.argv[1])
