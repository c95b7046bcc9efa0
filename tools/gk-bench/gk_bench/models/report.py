"""What a race of models measured, and its forms as a table and as JSON."""

import json
from dataclasses import asdict, dataclass, field
from statistics import geometric_mean, median

from gk_bench.results import align

OURS, REFERENCE = "gk", "onnxruntime"


@dataclass
class Row:
    name: str
    # By contestant. Each peak is less that of a trivial model.
    peak_bytes: dict[str, int]
    # A peer that cannot run the model has no entry.
    rounds_us: dict[str, list[float]] = field(default_factory=dict)
    rounds_compile_ms: list[float] = field(default_factory=list)

    def median_us(self) -> dict[str, float]:
        return {contestant: median(times) for contestant, times in self.rounds_us.items()}

    def speed_up(self) -> float | None:
        times = self.median_us()
        ours = times.pop(OURS)
        return min(times.values()) / ours if times else None


@dataclass
class Report:
    processor: str
    cpu: str
    threads: int
    # Each one's version.
    peers: dict[str, str]
    checked: bool
    models: list[Row]

    def summarise(self) -> dict[str, float]:
        ratios = [ratio for row in self.models if (ratio := row.speed_up())]
        return {"geometric_mean": geometric_mean(ratios), "worst": min(ratios)} if ratios else {}


def format_json(report: Report) -> str:
    whole = asdict(report) | report.summarise()
    for entry, row in zip(whole["models"], report.models):
        entry["median_us"], entry["speed_up"] = row.median_us(), row.speed_up()
        entry["compile_ms"] = median(row.rounds_compile_ms)
    return json.dumps(whole, indent=2) + "\n"


def format_cells(row: Row, peers: list[str]) -> dict[str, str]:
    """Gives each cell under its column's heading."""
    times, ratio = row.median_us(), row.speed_up()
    cells = {"model": row.name}
    for contestant in OURS, *peers:
        cells[contestant] = f"{times[contestant] / 1e3:.2f}" if contestant in times else "-"
    if peers:
        cells["best / gk"] = f"{ratio:.2f}x" if ratio else "-"
    cells["compile"] = f"{median(row.rounds_compile_ms):.0f}"
    return cells | {f"{who} MB": f"{peak / 1e6:.0f}" for who, peak in row.peak_bytes.items()}


def format_table(report: Report, markdown: bool) -> str:
    rows = [format_cells(row, list(report.peers)) for row in report.models]
    if summary := report.summarise():
        ratios = "{geometric_mean:.2f}x ({worst:.2f}x)".format(**summary)
        rows.append({"model": "geometric mean (worst)", "best / gk": ratios})
    lines = [list(rows[0]), *([row.get(column, "") for column in rows[0]] for row in rows)]

    threads = f"{report.threads} thread{'s' * (report.threads > 1)}"
    heading = [report.processor, threads, f"code for {report.cpu}", *report.peers.values()]
    notes = [
        "Times are in milliseconds, and are the medians of the rounds.",
        "MB is peak resident memory, less that of the same program on a trivial model.",
        "The results agree with ONNX Runtime's."
        if report.checked
        else "The results are not checked, since onnxruntime is not installed.",
    ]
    return "\n".join([", ".join(heading), "", *align(lines, markdown), "", *notes])
