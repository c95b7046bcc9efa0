#!/usr/bin/env python3
"""Runs small random ONNX models, and compares them with ONNX Runtime and onnx's reference.

Each peer has faults of its own. So a seed fails if the two agree and gk-run gives something else,
if gk-run crashes, or if it accepts an unknown attribute. Needs: pip install onnx onnxruntime
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from graphs import UNKNOWN_ATTRIBUTE, Graph, draw
from operators import RECIPES, Array, Dice

# What dynamic sizes rule out.
NEEDS_STATIC_SIZES = re.compile("static size|static number|must be static|rank depends on whether")


class Failure(Exception):
    def __init__(self, done: subprocess.CompletedProcess[str]) -> None:
        super().__init__(f"status {done.returncode}: {done.stderr.strip()[:300]}")
        self.is_refusal = done.returncode == 1 and "error: " in done.stderr


def run(graph: Graph, dice: Dice, programs: Path, folder: Path) -> list[Array]:
    def call(program: str, *arguments: str) -> None:
        command = [str(programs / program), *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
        if done.returncode != 0:
            raise Failure(done)

    file, is_dynamic = "m.onnx", dice.flag()
    onnx.save(graph.build(dice if is_dynamic else None), folder / file)
    if is_dynamic:
        # Given the model itself, gk-run would fix the sizes.
        call("gk-translate", "--import-onnx", file, "-o", file := "m.mlir")
    for name, value in graph.inputs.items():
        np.save(folder / f"{name}.npy", value)
    flags = [f"--input={name}={name}.npy" for name in graph.inputs]
    flags += [f"--output={name}={name}.npy" for name in graph.outputs]
    call("gk-run", file, *flags, "--interpret" if dice.random() < 0.25 else "--threads=1")
    return [np.load(folder / f"{name}.npy") for name in graph.outputs]


def differ(results: list[Array], others: list[Array], is_half: bool, slack: float = 1) -> str:
    """The first difference, or nothing."""
    for index, (got, want) in enumerate(zip(results, others, strict=True)):
        if (got.dtype, got.shape) != (want.dtype, want.shape):
            return f"output {index} is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
        wrong = got != want
        if want.dtype.kind == "f":
            # The peers round each step in f16.
            bound = slack * (1e-2 if is_half else 1e-4)
            wrong = ~np.isclose(got.astype(float), want.astype(float), bound, bound, equal_nan=True)
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            return f"output {index} has {got[at]} at {at}, not {want[at]}"
    return ""


def judge(graph: Graph, dice: Dice, programs: Path, folder: Path) -> tuple[str, str]:
    """The verdict, and why it is not "right"."""
    tensors = [*graph.inputs.values(), *graph.constants.values()]
    is_half = any(x.dtype == np.float16 for x in tensors)
    answers = list(graph.answers.values())
    is_agreed = len(answers) == 2 and not differ(answers[0], answers[1], is_half, slack=0.25)
    is_planted = any(a.name == UNKNOWN_ATTRIBUTE for node in graph.nodes for a in node.attribute)
    try:
        results = run(graph, dice, programs, folder)
    except Failure as failure:
        if not failure.is_refusal:
            return "wrong", str(failure)
        if is_planted and f"'{UNKNOWN_ATTRIBUTE}'" in str(failure):
            return "right", ""
        if NEEDS_STATIC_SIZES.search(str(failure)):
            return "unsupported", str(failure)
        return "wrong" if is_agreed else "disputed", str(failure)
    if is_planted:
        return "wrong", "an unknown attribute was accepted"
    faults = {peer: differ(results, answer, is_half) for peer, answer in graph.answers.items()}
    if not all(faults.values()):
        return "right", ""
    reasons = "; ".join(f"against {peer}, {fault}" for peer, fault in faults.items())
    return "wrong" if is_agreed else "disputed", reasons


def describe(graph: Graph) -> str:
    tensors = {**graph.inputs, **graph.constants}
    lines = [onnx.printer.to_text(node).strip() for node in graph.nodes]
    for name, x in tensors.items():
        lines.append(f"{name}: {x.dtype}{list(x.shape)} {x.tolist() if x.size <= 8 else ''}")
    return f"opset {graph.opset}: " + "; ".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of gk-run and gk-translate")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=1000, help="how many models")
    parser.add_argument("--ops", default="", help="start only from ops that match this pattern")
    parser.add_argument("--disputed", action="store_true", help="also list what no peer confirms")
    parser.add_argument("--keep", type=Path, help="leave the files of the last model there")
    options = parser.parse_args()

    ops = [op for op in sorted(RECIPES) if re.search(options.ops, op)]
    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.seed, options.seed + options.count):
            dice = Dice(seed)
            graph = draw(dice, ops[seed % len(ops)])
            verdict, reason = judge(graph, dice, options.programs.resolve(), folder)
            verdicts[verdict] += 1
            if verdict == "wrong" or (verdict == "disputed" and options.disputed):
                print(f"seed {seed} is {verdict}: {reason}\n  {describe(graph)}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return 1 if verdicts["wrong"] or not verdicts["right"] else 0


if __name__ == "__main__":
    sys.exit(main())
