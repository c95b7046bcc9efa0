"""What a run measured, and its forms as a table and as JSON."""

import json
import statistics
from dataclasses import asdict, dataclass


@dataclass
class Row:
    name: str
    bytes: int
    kernels: int
    unfused_kernels: int
    compile_ms: float
    copy_us: float
    # By contestant: "fused", "unfused" and then the peers.
    median_us: dict[str, float]

    def gb_per_s(self) -> float:
        return self.bytes / self.median_us["fused"] / 1e3

    def share_of_copy(self, contestant: str = "fused") -> float:
        return self.copy_us / self.median_us[contestant]


@dataclass
class Results:
    processor: str
    cpu: str
    threads: int
    # Each one's version.
    peers: dict[str, str]
    workloads: list[Row]

    def describe(self) -> str:
        threads = f"{self.threads} thread{'s' * (self.threads > 1)}"
        versions = dict.fromkeys(self.peers.values())
        return ", ".join([self.processor, threads, f"code for {self.cpu}", *versions])

    def speed_up(self, *rivals: str) -> float:
        """The geometric mean, over whichever rival is fastest on each workload."""
        return statistics.geometric_mean(
            min(row.median_us[rival] for rival in rivals) / row.median_us["fused"]
            for row in self.workloads
        )


def format_json(results: Results) -> str:
    report = asdict(results)
    for entry, row in zip(report["workloads"], results.workloads):
        entry |= {"gb_per_s": row.gb_per_s(), "share_of_copy": row.share_of_copy()}
    return json.dumps(report, indent=2) + "\n"


def align(lines: list[list[str]], markdown: bool) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*lines))
    lines = [[name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in lines]
    if markdown:
        lines.insert(1, ["-" * first, *(":".rjust(width, "-") for width in widths)])
    return [f"| {' | '.join(cells)} |" if markdown else "  ".join(cells) for cells in lines]


def format_table(results: Results, markdown: bool) -> str:
    rivals = ["unfused", *results.peers]
    lines = [["workload", "fused", "GB/s", "of copy", *rivals]]
    for row in results.workloads:
        fused, *others = (f"{row.median_us[name]:.0f}" for name in ["fused", *rivals])
        lines.append(
            [row.name, fused, f"{row.gb_per_s():.1f}", f"{row.share_of_copy():.0%}", *others]
        )
    lines.append(["speed-up", "", "", "", *(f"{results.speed_up(name):.2f}x" for name in rivals)])

    notes = ["Times are in microseconds. A speed-up is the geometric mean of time / fused time."]
    if len(results.peers) > 1:
        best = results.speed_up(*results.peers)
        notes.append(f"Over the fastest peer on each workload, it is {best:.2f}x.")
    return "\n".join([results.describe(), "", *align(lines, markdown), "", *notes])
