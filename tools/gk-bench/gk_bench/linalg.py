"""The baseline of stock MLIR: linalg's elementwise fusion, plain loops and LLVM at -O3."""

import re
import shutil
import statistics
from pathlib import Path

from gk_bench.programs import GK_OPT, run
from gk_bench.workload import Shape, Workload

BUFFERIZE = [
    "--canonicalize",
    "--linalg-generalize-named-ops",
    "--linalg-fuse-elementwise-ops",
    "--canonicalize",
    "--cse",
    "--one-shot-bufferize=bufferize-function-boundaries"
    " function-boundary-type-conversion=identity-layout-map",
    "--buffer-deallocation-pipeline",
]
LOWER = [
    "--convert-linalg-to-loops",
    "--convert-bufferization-to-memref",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]
WARM_UP_CALLS, TIMED_CALLS = 2, 9

# Fills the input with values from 0.1 to 2.1.
INPUT = """
  %arg{index} = memref.alloc() {{alignment = 64}} : {type}
  linalg.map outs(%arg{index} : {type}) (%old: f32) {{
    %position = linalg.index {last_axis} : index
    %integer = arith.index_cast %position : index to i32
    %real = arith.sitofp %integer : i32 to f32
    %sine = math.sin %real : f32
    %value = arith.addf %sine, %offset : f32
    linalg.yield %value : f32
  }}
"""

# Printing the address makes the result escape, so that LLVM must compute it.
RESULT = """
    %address{index} = memref.extract_aligned_pointer_as_index %results#{index} : {type} -> index
    %integer{index} = arith.index_cast %address{index} : index to i64
    func.call @printComma() : () -> ()
    func.call @printI64(%integer{index}) : (i64) -> ()
    memref.dealloc %results#{index} : {type}
"""

# Prints a line for each call, which starts with its time in seconds.
MAIN = """
func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printComma()
func.func private @printNewline()
func.func @main() {{
  %offset = arith.constant 1.1 : f32
  {make_inputs}
  affine.for %call = 0 to {calls} {{
    %start = func.call @rtclock() : () -> f64
    %results:{count} = func.call @{name}({arguments}) : ({input_types}) -> ({result_types})
    %end = func.call @rtclock() : () -> f64
    %seconds = arith.subf %end, %start : f64
    func.call @printF64(%seconds) : (f64) -> ()
    {use_results}
    func.call @printNewline() : () -> ()
  }}
  return
}}
"""


def find_llvm() -> Path | None:
    """The prefix of an LLVM that has both programs."""
    runner = shutil.which("mlir-runner-22") or shutil.which("mlir-runner")
    if runner and Path(runner).resolve().with_name("mlir-opt").exists():
        return Path(runner).resolve().parents[1]
    return None


def memref(shape: Shape) -> str:
    return f"memref<{'x'.join(map(str, shape))}xf32>"


def write_main(workload: Workload) -> str:
    inputs, results = workload.input_shapes, workload.result_shapes
    return MAIN.format(
        name=workload.name,
        calls=WARM_UP_CALLS + TIMED_CALLS,
        count=len(results),
        arguments=", ".join(f"%arg{index}" for index in range(len(inputs))),
        input_types=", ".join(map(memref, inputs)),
        result_types=", ".join(map(memref, results)),
        make_inputs="".join(
            INPUT.format(index=index, type=memref(shape), last_axis=len(shape) - 1)
            for index, shape in enumerate(inputs)
        ),
        use_results="".join(
            RESULT.format(index=index, type=memref(shape)) for index, shape in enumerate(results)
        ),
    )


class Linalg:
    def __init__(self) -> None:
        prefix = find_llvm()
        assert prefix
        self.opt, self.runner = prefix / "bin/mlir-opt", prefix / "bin/mlir-runner"
        self.library = prefix / "lib/libmlir_c_runner_utils.so"
        self.version = "MLIR " + re.findall(r"version (\S+)", run(self.opt, "--version"))[0]

    def time(self, workload: Workload) -> float:
        tensors = run(GK_OPT, workload.graph, "--gk-expand", "--convert-gk-to-linalg")
        buffers = run(self.opt, *BUFFERIZE, text=tensors)
        program = buffers.rstrip().removesuffix("}") + write_main(workload) + "}"
        flags = ["-O3", "--entry-point-result=void", f"--shared-libs={self.library}"]
        lines = run(self.runner, *flags, text=run(self.opt, *LOWER, text=program)).splitlines()
        return statistics.median(float(line.split(",")[0]) for line in lines[WARM_UP_CALLS:]) * 1e6
