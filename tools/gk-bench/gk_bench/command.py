"""The command line, and the order in which things are timed."""

import argparse
import importlib.util
import os
import platform
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from gk_bench import backends, chart, dynamic, peers, results
from gk_bench.formulas import FORMULAS
from gk_bench.graphkernel import GraphKernel
from gk_bench.jobs import race as job_race
from gk_bench.jobs import report as job_report
from gk_bench.jobs.catalog import EAGER, INDUCTOR, JOBS
from gk_bench.models import catalog, race, report, start
from gk_bench.models.processes import find_missing
from gk_bench.programs import GK_BENCH_PAIR, Failure
from gk_bench.results import Results, Row
from gk_bench.workload import Workload, unpack

# Long enough for the last contestant's threads to stop spinning.
SETTLE_SECONDS = 0.25


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="gk-bench",
        description="Times GraphKernel, fused and unfused, beside other compilers.",
        epilog=f"workloads: {', '.join(FORMULAS)}. With --dynamic: {', '.join(dynamic.KERNELS)}. "
        f"With --models: {', '.join(catalog.BUILT_IN)}. With --jobs: {', '.join(JOBS)}",
    )
    add = parser.add_argument
    add("--filter", default="", metavar="REGEX", help="only the workloads whose names match")
    add("--threads", type=int, metavar="N", help="the cores to use (default: all)")
    add("--cpu", metavar="NAME", help="generate our code for this processor, such as haswell")
    known = f"{','.join(peers.NAMES)} (with --models, of {','.join(race.PEERS)}; "
    known += f"with --jobs, of {EAGER},{INDUCTOR})"
    add("--peers", metavar="LIST", help=f"some of {known}, or none")
    add_mode = parser.add_mutually_exclusive_group().add_argument
    add_mode("--backend", action="store_true", help="time torch.compile with and without us")
    add_mode("--dynamic", action="store_true", help="time code for dynamic and for static sizes")
    add_mode("--jobs", action="store_true", help="time whole jobs through torch.compile")
    add_mode(
        "--models",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="time whole ONNX models: the built-in ones, or these, each with its inputs in an .npz",
    )
    add(
        "--model-folder",
        type=Path,
        metavar="DIR",
        help="where the built-in models are kept (default: ~/.cache/graphkernel/models)",
    )
    add("--start", action="store_true", help="with --models, time a new process's first result")
    add("--rounds", type=int, default=2, metavar="N", help="time each N times (default: 2)")
    add("--markdown", action="store_true", help="print the table as Markdown")
    add("--json", type=Path, metavar="FILE", help="write the figures")
    add("--chart", type=Path, metavar="FILE", help="write a chart as SVG")
    return parser.parse_args()


def select_workloads(pattern: str, known: Collection[str]) -> list[str]:
    try:
        names = [name for name in known if re.search(pattern, name)]
    except re.error as error:
        raise Failure(f"--filter '{pattern}' is not a regular expression: {error}") from None
    if not names:
        raise Failure(f"--filter '{pattern}' matches none of {', '.join(known)}")
    return names


def select_peers(
    request: str | None, known: list[str], find_lack: Callable[[str], str | None]
) -> list[str]:
    """A missing peer is an error only if it was asked for."""
    if request == "none":
        return []
    found = []
    for name in known if request is None else dict.fromkeys(request.split(",")):
        if name not in known:
            raise Failure(f"--peers: '{name}' is not one of {', '.join(known)}")
        if not (lack := find_lack(name)):
            found.append(name)
        elif request:
            raise Failure(f"--peers: {name} needs {lack}")
        else:
            print(f"gk-bench: leaving out {name}, which needs {lack}", file=sys.stderr)
    return found


def claim_cores(threads: int | None) -> int:
    """Confines every contestant to the same cores. XLA sizes its thread pool by them."""
    cores = sorted(os.sched_getaffinity(0))
    if threads is not None and not 1 <= threads <= len(cores):
        raise Failure(f"--threads {threads} is outside [1, {len(cores)}], the cores available")
    os.sched_setaffinity(0, cores[:threads])
    return threads or len(cores)


def name_processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return names[0] if names else platform.machine()


def show_progress(message: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\x1b[K{message}", end="", file=sys.stderr, flush=True)


def measure(
    workload: Workload, ours: GraphKernel, rivals: dict[str, peers.Peer], rounds: int, place: str
) -> Row:
    """The contestants take turns, so that a busy spell of the machine spoils only one round."""
    best: dict[str, float] = {}

    def keep(name: str, value: float) -> None:
        best[name] = min(value, best.get(name, value))

    for number in range(1, rounds + 1):
        turn = f"{place} {workload.name}, round {number}:"
        show_progress(f"{turn} GraphKernel")
        fused, unfused = ours.time(workload), ours.time(workload, "--no-fusion")
        keep("fused", fused["median_us"])
        keep("unfused", unfused["median_us"])
        keep("compile", fused["compile_ms"])
        keep("copy", ours.time_copy(workload.bytes))
        for name, peer in rivals.items():
            show_progress(f"{turn} {name}")
            keep(name, peer.time(workload))
            time.sleep(SETTLE_SECONDS)
    return Row(
        workload.name,
        workload.bytes,
        kernels=int(fused["kernels"]),
        unfused_kernels=int(unfused["kernels"]),
        compile_ms=best.pop("compile"),
        copy_us=best.pop("copy"),
        median_us=best,
    )


def measure_backends(flags: argparse.Namespace, names: list[str]) -> backends.Race:
    if flags.cpu or flags.peers or flags.chart:
        raise Failure("--backend goes with none of --cpu, --peers and --chart")
    for package in "graphkernel", "torch", "numpy":
        if not importlib.util.find_spec(package):
            raise Failure(f"--backend needs {package} in {sys.executable}")
    threads = claim_cores(flags.threads)
    with tempfile.TemporaryDirectory(prefix="gk-bench-") as folder:
        workloads = [unpack(name, Path(tempfile.mkdtemp(dir=folder))) for name in names]
        return backends.race(workloads, name_processor(), threads, flags.rounds)


def measure_dynamic(flags: argparse.Namespace, names: list[str]) -> dynamic.Comparison:
    if flags.peers or flags.chart:
        raise Failure("--dynamic goes with neither --peers nor --chart")
    if not GK_BENCH_PAIR.exists():
        raise Failure(f"--dynamic needs {GK_BENCH_PAIR}, which only a build tree has")
    ours = GraphKernel(claim_cores(flags.threads), flags.cpu)
    cases = dynamic.compare(names, ours, flags.rounds, show_progress)
    return dynamic.Comparison(name_processor(), flags.cpu or "the host", ours.threads, cases)


def find_models(flags: argparse.Namespace, names: list[str]) -> dict[str, Path]:
    if flags.models:
        return catalog.name_files(flags.models)
    return catalog.provide(names, flags.model_folder or catalog.find_default_folder())


def measure_starts(flags: argparse.Namespace, names: list[str]) -> start.Starts:
    if flags.models is None or flags.cpu or flags.peers or flags.chart:
        raise Failure("--start needs --models, and goes with none of --cpu, --peers and --chart")
    if lack := find_missing("graphkernel", "onnxruntime"):
        raise Failure(f"--start needs {lack}")
    threads, files = claim_cores(flags.threads), find_models(flags, names)
    try:
        times = {
            name: start.measure(files[name], threads, flags.rounds, show_progress) for name in names
        }
    finally:
        show_progress("")
    return start.Starts(name_processor(), threads, times)


def measure_models(flags: argparse.Namespace, names: list[str]) -> report.Report:
    if flags.chart:
        raise Failure("--models does not go with --chart")
    if lack := find_missing("numpy", "onnx"):
        raise Failure(f"--models needs {lack}")
    ours = GraphKernel(claim_cores(flags.threads), flags.cpu)
    contest = race.Race(ours, select_peers(flags.peers, race.PEERS, find_missing), show_progress)
    files = find_models(flags, names)
    try:
        rows = contest.measure_all({name: files[name] for name in names}, flags.rounds)
    finally:
        show_progress("")
    versions = {name: contest.versions.get(name, name) for name in contest.peers}
    cpu = flags.cpu or "the host"
    return report.Report(name_processor(), cpu, ours.threads, versions, contest.checks, rows)


def measure_jobs(flags: argparse.Namespace, names: list[str]) -> job_report.Report:
    if flags.cpu or flags.chart:
        raise Failure("--jobs goes with neither --cpu nor --chart")
    rivals = select_peers(flags.peers, [EAGER, INDUCTOR], lambda _: None)
    packages = dict.fromkeys(package for name in names for package in JOBS[name].packages)
    if lack := find_missing("graphkernel", "torch", "numpy", *packages):
        raise Failure(f"--jobs needs {lack}")
    contest = job_race.Race(rivals, claim_cores(flags.threads), show_progress)
    try:
        rows = contest.measure_all(names, flags.rounds)
    finally:
        show_progress("")
    return job_report.Report(name_processor(), contest.threads, contest.version, rows)


def list_workloads(flags: argparse.Namespace) -> Collection[str]:
    if flags.jobs:
        return JOBS
    if flags.models is not None:
        return catalog.name_files(flags.models) or catalog.BUILT_IN
    return dynamic.KERNELS if flags.dynamic else FORMULAS


def measure_all(flags: argparse.Namespace, names: list[str]) -> Results:
    ours = GraphKernel(claim_cores(flags.threads), flags.cpu)
    rivals, rows = {}, []
    with ExitStack() as cleanup:
        cleanup.callback(show_progress, "")
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="gk-bench-")))
        for name in select_peers(flags.peers, peers.NAMES, peers.find_lack):
            show_progress(f"starting {name}")
            rivals[name] = peers.start(name, ours, cleanup)
        for index, name in enumerate(names, 1):
            place = f"[{index}/{len(names)}]"
            try:
                rows.append(measure(unpack(name, folder), ours, rivals, flags.rounds, place))
            except Failure as failure:
                raise Failure(f"{name}: {failure}") from None
    versions = {name: peer.version for name, peer in rivals.items()}
    return Results(name_processor(), flags.cpu or "the host", ours.threads, versions, rows)


def write_files(texts: dict[Path, str]) -> None:
    """No file is replaced until every text is written."""
    with ExitStack() as cleanup:
        drafts = {}
        for file, text in texts.items():
            try:
                draft = file
                if file.is_file() or not file.exists():
                    beside = tempfile.TemporaryDirectory(prefix=".gk-", dir=file.resolve().parent)
                    draft = drafts[file] = Path(cleanup.enter_context(beside), "draft")
                    draft.touch()
                    if file.exists():
                        shutil.copymode(file, draft)
                draft.write_text(text, encoding="utf-8")
            except OSError as error:
                raise Failure(f"cannot write {file}: {error.strerror}") from None
        for file, draft in drafts.items():
            draft.replace(file.resolve())


def main() -> None:
    flags = parse_flags()
    mode: Any
    measure_mode: Callable[[argparse.Namespace, list[str]], Any]
    if flags.start:
        mode, measure_mode = start, measure_starts
    elif flags.backend:
        mode, measure_mode = backends, measure_backends
    elif flags.dynamic:
        mode, measure_mode = dynamic, measure_dynamic
    elif flags.jobs:
        mode, measure_mode = job_report, measure_jobs
    elif flags.models is not None:
        mode, measure_mode = report, measure_models
    else:
        mode, measure_mode = results, measure_all
    outputs = [(flags.json, mode.format_json), (flags.chart, chart.draw)]
    try:
        for file, _ in outputs:  # A slip in a path should not cost a whole run.
            if file and (file.is_dir() or not file.parent.is_dir()):
                cause = "it is a folder" if file.is_dir() else "its folder does not exist"
                raise Failure(f"cannot write {file}: {cause}")
        if flags.json and flags.chart and flags.json.resolve() == flags.chart.resolve():
            raise Failure(f"--json and --chart both name {flags.json}")
        if flags.model_folder and flags.models != []:
            raise Failure("--model-folder goes only with a --models that names no files")
        names = select_workloads(flags.filter, list_workloads(flags))
        if flags.rounds < 1:
            raise Failure(f"--rounds {flags.rounds} is less than 1")
        figures = measure_mode(flags, names)
        print(mode.format_table(figures, flags.markdown), flush=True)
        write_files({file: render(figures) for file, render in outputs if file})
    except (Failure, OSError) as error:
        sys.exit(f"gk-bench: error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
