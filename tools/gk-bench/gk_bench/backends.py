"""`--backend`: our back end of torch.compile beside its default, as a user's process sees them."""

import json
import statistics
import sys
from dataclasses import asdict, dataclass

from gk_bench.graphkernel import PEER_TOLERANCE
from gk_bench.peers import make_environment
from gk_bench.programs import run
from gk_bench.results import align
from gk_bench.workload import Workload


@dataclass
class Race:
    processor: str
    threads: int
    version: str
    # By workload, and then by back end.
    median_us: dict[str, dict[str, float]]
    tiny_call_us: dict[str, float]


def race(workloads: list[Workload], processor: str, threads: int, rounds: int) -> Race:
    inputs = {workload.name: workload.inputs for workload in workloads}
    request = {"inputs": inputs, "rounds": rounds, "tolerance": PEER_TOLERANCE}
    command = [sys.executable, "-m", "gk_bench.backend_worker"]
    text = json.dumps(request, default=str)
    answer = run(*command, text=text, environment=make_environment(threads))
    return Race(processor, threads, **json.loads(answer.splitlines()[-1]))


def format_json(results: Race) -> str:
    return json.dumps(asdict(results), indent=2) + "\n"


def format_table(results: Race, markdown: bool) -> str:
    lines, ratios = [["workload", "graphkernel", "inductor", "speed-up"]], []
    for name, times in results.median_us.items():
        ours, theirs = times["graphkernel"], times["inductor"]
        ratios.append(theirs / ours)
        lines.append([name, f"{ours:.0f}", f"{theirs:.0f}", f"{ratios[-1]:.2f}x"])
    lines.append(["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x"])
    threads = f"{results.threads} thread{'s' * (results.threads > 1)}"
    heading = f"{results.processor}, {threads}, {results.version}"
    note = "Times are in microseconds, of whole calls from Python."
    tiny = ", ".join(f"{time:.1f} for {name}" for name, time in results.tiny_call_us.items())
    return "\n".join([heading, "", *align(lines, markdown), "", note, f"A tiny call: {tiny}."])
