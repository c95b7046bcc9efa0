"""`--dynamic`: code for `?x?` beside code for the same sizes as constants."""

import itertools
import json
import re
import statistics
from collections.abc import Callable
from dataclasses import asdict, dataclass

from gk_bench.graphkernel import GraphKernel
from gk_bench.programs import GK_BENCH_PAIR, run
from gk_bench.results import align

# Each kernel's input shapes, result shape and op. R and C are the rows and the columns.
KERNELS = {
    "softmax": (["RC"], "RC", "%y = gk.softmax %x0 axes [1] : !RC"),
    "layer_norm": (
        ["RC", "C", "C"],
        "RC",
        "%y, %mean, %variance = gk.layer_norm %x0, %x1, %x2 axis -1 epsilon 1.0e-5"
        " : !RC, !C, !C -> !RC, !R1, !R1",
    ),
    "gelu": (["RC"], "RC", "%y = gk.gelu %x0 : !RC"),
    "row_sum": (["RC"], "R1", "%y = gk.reduce sum %x0 axes [1] : !RC -> !R1"),
    "row_max": (["RC"], "R1", "%y = gk.reduce max %x0 axes [1] : !RC -> !R1"),
    "column_sum": (["RC"], "1C", "%y = gk.reduce sum %x0 axes [0] : !RC -> !1C"),
    "add": (["RC", "RC"], "RC", "%y = gk.add %x0, %x1 : !RC"),
    "add_row": (["RC", "C"], "RC", "%y = gk.add_n %x0, %x1 : !RC, !C -> !RC"),
    "add_column": (["RC", "R1"], "RC", "%y = gk.add_n %x0, %x1 : !RC, !R1 -> !RC"),
    "transpose": (["RC"], "CR", "%y = gk.transpose %x0 permutation [1, 0] : !RC -> !CR"),
    "matmul": (["RC", "CR"], "RR", "%y = gk.matmul %x0, %x1 : !RC, !CR -> !RR"),
    "dense": (["RC", "CC"], "RC", "%y = gk.matmul %x0, %x1 : !RC, !CC -> !RC"),
    "linear": (
        ["RC", "CC"],
        "RC",
        "%t = gk.transpose %x1 permutation [1, 0] : !CC -> !CC\n"
        "%y = gk.matmul %x0, %t : !RC, !CC -> !RC",
    ),
}
ELEMENTS = ["f32", "f16"]
# Short and ragged rows that stay in the caches leave the least to hide a loop's overhead. With
# few rows, static code can choose another schedule, and the cost of a call shows.
SHAPES = ["256x128", "256x130", "128x250", "2048x128", "512x768", "128x4096"]
SHAPES += ["8x4096", "3x250", "1x768", "1x128"]


@dataclass
class Case:
    kernel: str
    element: str
    shape: str
    # One for each round.
    static_us: list[float]
    dynamic_us: list[float]

    def ratio(self) -> float:
        """The two times of a round are taken together, so they share the state of the machine."""
        return statistics.median(d / s for d, s in zip(self.dynamic_us, self.static_us))


@dataclass
class Comparison:
    processor: str
    cpu: str
    threads: int
    cases: list[Case]


def write_graph(name: str, case: Case, sizes: dict[str, str]) -> str:
    inputs, result, op = KERNELS[case.kernel]
    arguments = ", ".join(f"%x{index}: !{axes}" for index, axes in enumerate(inputs))
    graph = f"func.func @{name}({arguments}) -> !{result} {{\n{op}\nreturn %y : !{result}\n}}\n"

    def spell_type(axes: re.Match[str]) -> str:
        return f"tensor<{'x'.join(sizes.get(axis, axis) for axis in axes[1])}x{case.element}>"

    return re.sub(r"!(\w+)", spell_type, graph)


def time_round(case: Case, ours: GraphKernel) -> None:
    sizes = dict(zip("RC", case.shape.split("x")))
    graphs = write_graph("static", case, sizes)
    graphs += write_graph("dynamic", case, dict.fromkeys(sizes, "?"))
    flags = f"--cores={ours.threads}", f"--processor={ours.cpu or 'native'}"
    static_us, dynamic_us = json.loads(run(GK_BENCH_PAIR, "-", *flags, text=graphs))
    case.static_us.append(static_us)
    case.dynamic_us.append(dynamic_us)


def compare(
    kernels: list[str], ours: GraphKernel, rounds: int, show_progress: Callable[[str], None]
) -> list[Case]:
    cases = [Case(*choice, [], []) for choice in itertools.product(kernels, ELEMENTS, SHAPES)]
    for number, case in itertools.product(range(1, rounds + 1), cases):
        show_progress(f"round {number} of {rounds}: {case.kernel}, {case.shape}x{case.element}")
        time_round(case, ours)
    show_progress("")
    return cases


def format_json(comparison: Comparison) -> str:
    report = asdict(comparison)
    for entry, case in zip(report["cases"], comparison.cases):
        entry["ratio"] = case.ratio()
    return json.dumps(report, indent=2) + "\n"


def format_table(comparison: Comparison, markdown: bool) -> str:
    lines = [["kernel", *SHAPES]]
    for name, row in itertools.groupby(comparison.cases, lambda c: f"{c.kernel}, {c.element}"):
        lines.append([name, *(f"{case.ratio():.2f}" for case in row)])
    ratios = [case.ratio() for case in comparison.cases]
    threads = f"{comparison.threads} thread{'s' * (comparison.threads > 1)}"
    heading = f"{comparison.processor}, {threads}, code for {comparison.cpu}"
    note = (
        f"Dynamic time / static time. The geometric mean is {statistics.geometric_mean(ratios):.2f}"
        f", and the largest is {max(ratios):.2f}."
    )
    return "\n".join([heading, "", *align(lines, markdown), "", note])
