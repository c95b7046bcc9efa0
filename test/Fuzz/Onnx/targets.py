#!/usr/bin/env python3
"""Rewrites random ONNX models for random target profiles.

A model that gk-compile writes must obey the profile, and give the source's values. Otherwise the
report must name the ops, its cure must work, and --fallback must give parts that obey the profile.
Needs: pip install onnx onnxruntime
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import onnx
from compare import describe, differ
from graphs import UNKNOWN_ATTRIBUTE, Graph, ask_reference, ask_runtime, draw
from networks import draw_network
from operators import RECIPES, Dice
from profiles import Judge, Profile, apply_patch, draw_profile


class Wrong(Exception):
    pass


class Trial:
    def __init__(self, graph: Graph, programs: Path, folder: Path) -> None:
        self.graph, self.programs, self.folder = graph, programs, folder
        onnx.save(graph.build(), folder / "m.onnx")

    def write(self, profile: Profile, *flags: str) -> bool:
        (self.folder / "t.json").write_text(json.dumps(profile))
        for stale in [*self.folder.glob("out.*"), *self.folder.glob("report.json")]:
            stale.unlink()
        command = [str(self.programs / "gk-compile"), "m.onnx", "--target=t.json", *flags]
        command += ["-o", "out.onnx", "--report=report.json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=120)
        self.message = done.stderr.strip()[:600]
        if done.returncode not in (0, 1) or not (self.folder / "report.json").exists():
            raise Wrong(f"status {done.returncode}, and no report: {self.message}")
        self.report = json.loads((self.folder / "report.json").read_text())
        if done.returncode != 0 and not self.report["illegal"]:
            raise Wrong(f"the report is empty: {self.message}")
        return done.returncode == 0

    def load(self, name: str) -> onnx.ModelProto:
        model = onnx.load(self.folder / name)
        try:
            onnx.checker.check_model(model, full_check=True)
        except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
            raise Wrong(f"{name} is not valid: {error}") from None
        return model

    def check_obeys(self, name: str, profile: Profile) -> None:
        for fault in Judge(self.load(name), profile).list_faults():
            raise Wrong(f"in {name}, {fault}")

    def check_values(self) -> None:
        """Each peer lacks some types, and has faults of its own, so one of them is enough."""
        model, faults = self.load("out.onnx"), []
        tensors = [*self.graph.inputs.values(), *self.graph.constants.values()]
        is_half = any(each.dtype == "float16" for each in tensors)
        for ask in ask_runtime, ask_reference:
            try:
                results = ask(model, self.graph.inputs)
            except Exception as error:
                faults.append(str(error)[:200])
                continue
            faults += [differ(results, answer, is_half) for answer in self.graph.answers.values()]
            if not all(faults):
                return
        raise Wrong("; ".join(faults))

    def run(self, profile: Profile) -> str:
        if self.write(profile):
            self.check_obeys("out.onnx", profile)
            self.check_values()
            return "legal"
        if not self.report["cure"]:
            return "reported"
        cured = apply_patch(profile, self.report["cure"])
        if not self.write(cured):
            raise Wrong(f"the cure fails: {self.message}")
        self.check_obeys("out.onnx", cured)
        self.check_values()

        if not self.write(profile, "--fallback"):
            raise Wrong(f"it cannot fall back: {self.message}")
        for part in self.folder.glob("out.part*.onnx"):
            self.check_obeys(part.name, profile)
        self.check_values()
        return "cured"


def draw_graph(dice: Dice) -> Graph:
    """One on which the peers agree."""
    while True:
        graph = draw_network(dice) if dice.flag() else draw(dice, dice.choice(sorted(RECIPES)))
        answers = list(graph.answers.values())
        attributes = [attribute.name for node in graph.nodes for attribute in node.attribute]
        is_agreed = len(answers) == 2 and not differ(answers[0], answers[1], False, slack=0.1)
        if is_agreed and UNKNOWN_ATTRIBUTE not in attributes:
            return graph


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder of gk-compile")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=300, help="how many pairs")
    parser.add_argument("--keep", type=Path, help="leave the files of the last pair there")
    options = parser.parse_args()

    verdicts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for seed in range(options.seed, options.seed + options.count):
            dice = Dice(seed)
            graph = draw_graph(dice)
            try:
                trial = Trial(graph, options.programs.resolve(), folder)
                verdicts[trial.run(draw_profile(dice))] += 1
            except (Wrong, subprocess.TimeoutExpired) as reason:
                verdicts["wrong"] += 1
                print(f"seed {seed} is wrong: {reason}\n  {describe(graph)}", flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return 1 if verdicts["wrong"] or not (verdicts["legal"] or verdicts["cured"]) else 0


if __name__ == "__main__":
    sys.exit(main())
