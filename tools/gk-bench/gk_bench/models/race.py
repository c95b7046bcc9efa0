"""The order in which a model is checked, measured and timed."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gk_bench.graphkernel import GraphKernel
from gk_bench.models.model import Model
from gk_bench.models.processes import Finished, find_missing, run_module, run_process
from gk_bench.models.report import OURS, REFERENCE, Row
from gk_bench.programs import GK_RUN, Failure

# Each is also the name of its package.
PEERS = [REFERENCE, "openvino"]


def unpack(file: Path, folder: str) -> Model:
    request = {"task": "unpack", "model": file, "folder": folder}
    return Model(**run_module("worker", request, "reading").answer)


class Race:
    def __init__(self, ours: GraphKernel, peers: list[str], show: Callable[[str], None]) -> None:
        self.ours, self.peers, self.show = ours, peers, show
        self.checks = not find_missing(REFERENCE)
        self.versions: dict[str, str] = {}

    def run_ours(self, model: Model, *flags: str) -> Finished:
        inputs = [f"--input={name}={file}" for name, file in model.inputs.items()]
        file = Path(model.file).absolute()  # So that it cannot look like a flag.
        return run_process([GK_RUN, file, *self.ours.flags, *inputs, *flags], "gk-run")

    def run_worker(self, task: str, model: Model, job: str, **arguments: Any) -> Finished:
        request = {"task": task, "model": asdict(model), "threads": self.ours.threads}
        return run_module("worker", request | arguments, job)

    def measure_peaks(self, model: Model) -> dict[str, int]:
        """Leaves gk-run's results in the model's output files."""
        outputs = [f"--output={name}={file}" for name, file in model.outputs.items()]
        peaks = {OURS: self.run_ours(model, *outputs).peak_bytes}
        if REFERENCE in self.peers:
            peaks[REFERENCE] = self.run_worker("run", model, REFERENCE).peak_bytes
        return peaks

    def measure_trivial_peaks(self) -> dict[str, int]:
        with tempfile.TemporaryDirectory(prefix="gk-bench-") as folder:
            file = Path(folder, "trivial.onnx")
            run_module("worker", {"task": "write_trivial", "model": file}, "making a model")
            return self.measure_peaks(unpack(file, folder))

    def take_turn(self, contestant: str, model: Model, row: Row) -> None:
        if contestant == OURS:
            report = self.run_ours(model, "--bench", "--json").answer
            row.rounds_compile_ms.append(report["compile_ms"])
            microseconds = report["median_us"]
        else:
            answer = self.run_worker("time", model, contestant, peer=contestant).answer
            self.versions[contestant], microseconds = answer
        row.rounds_us.setdefault(contestant, []).append(microseconds)

    def measure(self, name: str, model: Model, rounds: int, baseline: dict[str, int]) -> Row:
        self.show(f"{name}: memory")
        peaks = self.measure_peaks(model)
        row = Row(name, {who: max(peak - baseline[who], 0) for who, peak in peaks.items()})
        if self.checks:
            self.show(f"{name}: checking")
            self.run_worker("check", model, f"comparing with {REFERENCE}")
        contestants = [OURS, *self.peers]
        for number in range(1, rounds + 1):
            for contestant in list(contestants):
                self.show(f"{name}, round {number}: {contestant}")
                try:
                    self.take_turn(contestant, model, row)
                except Failure as failure:
                    # A peer that cannot run this model at all still races on the others.
                    if contestant == OURS or number > 1:
                        raise
                    contestants.remove(contestant)
                    self.show("")
                    print(f"gk-bench: {name}: {failure}", file=sys.stderr)
        return row

    def measure_all(self, files: dict[str, Path], rounds: int) -> list[Row]:
        baseline, rows = self.measure_trivial_peaks(), []
        for name, file in files.items():
            with tempfile.TemporaryDirectory(prefix="gk-bench-") as folder:
                try:
                    rows.append(self.measure(name, unpack(file, folder), rounds, baseline))
                except Failure as failure:
                    raise Failure(f"{name}: {failure}") from None
        return rows
