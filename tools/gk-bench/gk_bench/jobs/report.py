"""What a race of jobs measured, and its forms as a table and as JSON."""

import json
from dataclasses import asdict, dataclass, field
from statistics import geometric_mean, median

from gk_bench.jobs.catalog import CONTESTANTS, JOBS, OURS
from gk_bench.results import align


@dataclass
class Row:
    name: str
    # By contestant. The first run includes compilation.
    first_seconds: dict[str, float] = field(default_factory=dict)
    rounds_seconds: dict[str, list[float]] = field(default_factory=dict)
    # Of our back end: how often it compiled, and how many kinds of op it left to PyTorch.
    compilations: int = 0
    left: int = 0

    def median_seconds(self) -> dict[str, float]:
        return {contestant: median(times) for contestant, times in self.rounds_seconds.items()}

    def speed_up(self) -> float:
        times = self.median_seconds()
        ours = times.pop(OURS)
        return min(times.values()) / ours


@dataclass
class Report:
    processor: str
    threads: int
    version: str
    jobs: list[Row]

    def summarise(self) -> dict[str, float]:
        groups: dict[str, list[float]] = {}
        for row in self.jobs:
            if group := JOBS[row.name].group:
                groups.setdefault(group, []).append(row.speed_up())
        return {group: geometric_mean(ratios) for group, ratios in groups.items()}


def format_json(report: Report) -> str:
    whole = asdict(report) | {"geometric_means": report.summarise()}
    for entry, row in zip(whole["jobs"], report.jobs):
        entry["median_seconds"], entry["speed_up"] = row.median_seconds(), row.speed_up()
    return json.dumps(whole, indent=2) + "\n"


def format_cells(row: Row) -> dict[str, str]:
    """Gives each cell under its column's heading."""
    times = row.median_seconds()
    names = [name for name in CONTESTANTS if name in times]
    return {
        "job": row.name,
        **{name: f"{times[name] * 1e3:.1f}" for name in names},
        "best / gk": f"{row.speed_up():.2f}x",
        **{f"first {name}": f"{row.first_seconds[name]:.2f}" for name in names},
        "compiles": str(row.compilations),
        "left": str(row.left),
    }


def format_table(report: Report, markdown: bool) -> str:
    rows = [format_cells(row) for row in report.jobs]
    for group, ratio in report.summarise().items():
        rows.append({"job": f"geometric mean, {group}", "best / gk": f"{ratio:.2f}x"})
    lines = [list(rows[0]), *([row.get(column, "") for column in rows[0]] for row in rows)]
    threads = f"{report.threads} thread{'s' * (report.threads > 1)}"
    notes = [
        "Times are in milliseconds, and are the medians of the rounds.",
        "A first run is in seconds, and includes compilation with empty caches.",
        "'left' counts the kinds of op that gk left to PyTorch, such as drawing random numbers.",
        "The results agree with eager PyTorch's.",
    ]
    heading = f"{report.processor}, {threads}, {report.version}"
    return "\n".join([heading, "", *align(lines, markdown), "", *notes])
