"""The process that does one task for `race`. Its request and its answer are JSON."""

import importlib
import json
import os
import sys
from typing import Any

import numpy

from gk_bench.models.agreement import find_difference
from gk_bench.models.model import Model
from gk_bench.models.runtimes import OnnxRuntime, OpenVino
from gk_bench.programs import Failure
from gk_bench.worker import median_us


def time_peer(model: Model, threads: int, peer: str) -> tuple[str, float]:
    runtime = OnnxRuntime(model, threads) if peer == "onnxruntime" else OpenVino(model, threads)
    return runtime.version, median_us(runtime.prepare())


def check(model: Model, threads: int) -> None:
    for name, expected in OnnxRuntime(model, threads, optimise=False).run().items():
        actual = numpy.load(model.outputs[name])
        if difference := find_difference(actual, expected, model.quantised):
            raise Failure(f"gk-run's '{name}' is wrong: {difference}")


def perform(task: str, model: Any, **arguments: Any) -> Any:
    if task == "time":
        return time_peer(Model(**model), **arguments)
    if task == "check":
        return check(Model(**model), **arguments)
    if task == "run":
        OnnxRuntime(Model(**model), **arguments).run()
        return None
    # Only these tasks import onnx, which has no place in a peer's process.
    return getattr(importlib.import_module("gk_bench.models.files"), task)(model, **arguments)


def main() -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as answer:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A peer may print.
        try:
            json.dump(perform(**json.load(sys.stdin)), answer)
        except Exception as error:  # The peers' errors share no narrower class.
            sys.exit(str(error) or repr(error))


if __name__ == "__main__":
    main()
