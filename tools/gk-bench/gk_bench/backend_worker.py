"""The process that hosts both back ends of torch.compile. It answers one request, in JSON."""

import functools
import importlib
import json
import statistics
import sys
import timeit

from gk_bench.formulas import FORMULAS
from gk_bench.frameworks import Inductor
from gk_bench.worker import median_us


def time_workload(
    framework: Inductor, name: str, files: list[str], rounds: int, tolerance: float
) -> dict[str, float]:
    torch, numpy = framework.torch, importlib.import_module("numpy")
    inputs = [torch.tensor(numpy.load(file)) for file in files]
    torch.compiler.reset()
    calls = {}
    for backend in "graphkernel", "inductor":
        compiled = torch.compile(FORMULAS[name], backend=backend, dynamic=False, fullgraph=True)
        calls[backend] = functools.partial(compiled, framework, *inputs)
    for ours, theirs in zip(calls["graphkernel"](), calls["inductor"](), strict=True):
        # An element near 0 is judged by the size of the others, which a huge one must not set.
        floor = tolerance * theirs[theirs != 0].abs().median().nan_to_num().item()
        torch.testing.assert_close(ours, theirs, rtol=tolerance, atol=floor, check_stride=True)
    turns = [{backend: median_us(call) for backend, call in calls.items()} for _ in range(rounds)]
    return {backend: min(turn[backend] for turn in turns) for backend in calls}


def time_tiny_calls(framework: Inductor) -> dict[str, float]:
    """Calls this short are timed in batches, so that reading the clock does not count."""
    add, batch = importlib.import_module("graphkernel").jit(lambda x, y: x + y), 10_000
    tensor, times = framework.torch.ones(4), {}
    for kind, x in ("arrays", tensor.numpy()), ("tensors", tensor):
        for name, function in ("a Model", add.compile(x, x)), ("jit", add):
            batches = timeit.repeat(functools.partial(function, x, x), number=batch, repeat=9)
            times[f"{name} on {kind}"] = statistics.median(batches) / batch * 1e6
    return times


def serve() -> None:
    request, framework = json.load(sys.stdin), Inductor()
    times = {
        name: time_workload(framework, name, files, request["rounds"], request["tolerance"])
        for name, files in request["inputs"].items()
    }
    tiny = time_tiny_calls(framework)
    print(json.dumps({"version": framework.version, "median_us": times, "tiny_call_us": tiny}))


if __name__ == "__main__":
    serve()
