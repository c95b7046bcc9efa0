"""Times and checks a workload with gk-run."""

import json
from dataclasses import dataclass
from pathlib import Path

from gk_bench.programs import GK_RUN, run
from gk_bench.workload import ELEMENT_BYTES, Workload

# Ten times gk-run's default, since the peers' rounding errors add to ours.
PEER_TOLERANCE = 1e-4


@dataclass
class GraphKernel:
    threads: int
    cpu: str | None

    @property
    def flags(self) -> list[str]:
        return [f"--threads={self.threads}", *([f"--cpu={self.cpu}"] if self.cpu else [])]

    def run(self, workload: Workload, *flags: str) -> str:
        inputs = [f"--input={file.stem}={file}" for file in workload.inputs]
        return run(GK_RUN, workload.graph, *self.flags, *inputs, *flags)

    def time(self, workload: Workload, *flags: str) -> dict[str, float]:
        return json.loads(self.run(workload, "--bench", "--json", *flags))

    def check(self, workload: Workload, expected: list[Path]) -> None:
        flags = [f"--expect=result{index}={file}" for index, file in enumerate(expected)]
        self.run(workload, f"--rtol={PEER_TOLERANCE}", *flags)

    def time_copy(self, traffic: int) -> float:
        """Times a copy, in the host's best code, that reads half the bytes and writes the rest."""
        tensor = f"tensor<{traffic // 2 // ELEMENT_BYTES}xf32>"
        graph = f"func.func @copy(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}"
        report = run(GK_RUN, "-", f"--threads={self.threads}", "--bench", "--json", text=graph)
        return json.loads(report)["median_us"]
