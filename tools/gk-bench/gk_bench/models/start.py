"""`--start`: the time that a new process takes to import a package and give a first result."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from gk_bench.programs import Failure
from gk_bench.results import align

PROGRAM = """
import sys, time, numpy
way, model, inputs, saved, threads = sys.argv[1:]
feeds, start = dict(numpy.load(inputs)), time.perf_counter()
package = __import__("onnxruntime" if way == "onnxruntime" else "graphkernel")
if way == "save":
    package.compile(model).save(saved)
elif way == "saved":
    loaded = package.load(saved, threads=int(threads))
    loaded(*[feeds[x.name] for x in loaded.inputs])
else:
    options = package.SessionOptions()
    options.intra_op_num_threads = int(threads)
    session = package.InferenceSession(model, options)
    session.run(None, {x.name: feeds[x.name] for x in session.get_inputs()})
print(time.perf_counter() - start)
"""
WAYS = ["compiled", "cached", "saved", "onnxruntime"]


@dataclass
class Starts:
    processor: str
    threads: int
    # For each model and way, the median of the rounds.
    seconds: dict[str, dict[str, float]]


def time_start(way: str, model: Path, folder: str, threads: int) -> float:
    environment = os.environ | {
        "GK_CACHE_MB": "0" if way in ("compiled", "save") else "65536",
        "XDG_CACHE_HOME": folder,
        "ORT_DISABLE_TELEMETRY": "1",
        # Both packages get compiled modules, as they would from pip.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": folder,
    }
    files = [model, model.with_suffix(".npz"), Path(folder, "model.gkm")]
    command = [sys.executable, "-c", PROGRAM, way, *map(str, files), str(threads)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise Failure(f"{model}: '{way}' failed: {result.stderr.strip()}")
    return float(result.stdout)


def measure(
    model: Path, threads: int, rounds: int, show: Callable[[str], None]
) -> dict[str, float]:
    times: dict[str, list[float]] = {way: [] for way in WAYS}
    with tempfile.TemporaryDirectory(prefix="gk-bench-") as folder:
        for way in "save", "cached", "onnxruntime":
            time_start(way, model, folder, threads)
        for number in range(1, rounds + 1):
            for way in WAYS:
                show(f"{model.stem}, round {number}: {way}")
                times[way].append(time_start(way, model, folder, threads))
    return {way: median(each) for way, each in times.items()}


def format_json(starts: Starts) -> str:
    return json.dumps(asdict(starts), indent=2) + "\n"


def format_table(starts: Starts, markdown: bool) -> str:
    rows = [
        [name, *(f"{times[way] * 1e3:.0f}" for way in WAYS)]
        for name, times in starts.seconds.items()
    ]
    heading = f"{starts.processor}, {starts.threads} thread{'s' * (starts.threads > 1)}"
    note = "Times are in milliseconds, from the import to the first result."
    return "\n".join([heading, "", *align([["model", *WAYS], *rows], markdown), "", note])
