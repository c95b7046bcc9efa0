"""A graph with its inputs, as files that every contestant reads."""

import array
import math
import random
import re
import struct
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from gk_bench.formulas import POSITIVE_INPUTS
from gk_bench.programs import GK_RUN, run

Shape = tuple[int, ...]

# Every workload is in f32.
ELEMENT_BYTES = 4


@dataclass
class Workload:
    name: str
    graph: Path
    input_shapes: list[Shape]
    result_shapes: list[Shape]
    inputs: list[Path]

    @property
    def bytes(self) -> int:
        """The least traffic: each input read once, and each result written once."""
        return ELEMENT_BYTES * sum(map(math.prod, self.input_shapes + self.result_shapes))


def find_shapes(types: str) -> list[Shape]:
    return [tuple(map(int, sizes.split("x"))) for sizes in re.findall(r"<([\dx]+)xf32>", types)]


def write_random_array(file: Path, shape: Shape, low: float, high: float) -> None:
    # Python draws numbers slowly, so a block repeats. Its length is prime, so that rows differ.
    generator = random.Random(file.name)
    block = array.array("f", (generator.uniform(low, high) for _ in range(16381)))
    count = math.prod(shape)
    header = repr({"descr": "<f4", "fortran_order": False, "shape": shape}).ljust(117) + "\n"
    with file.open("wb") as stream:
        stream.write(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode())
        (block * (count // len(block) + 1))[:count].tofile(stream)


def unpack(name: str, folder: Path) -> Workload:
    graph = folder / f"{name}.mlir"
    graph.write_text(resources.files("gk_bench").joinpath(f"graphs/{name}.mlir").read_text())
    printed = run(GK_RUN, graph, "--emit=expanded")  # This spells out the aliases of types.
    signature = next(line for line in printed.splitlines() if "func.func" in line)
    input_shapes, result_shapes = map(find_shapes, signature.split("->"))
    inputs = [folder / f"arg{index}.npy" for index in range(len(input_shapes))]
    for index, (file, shape) in enumerate(zip(inputs, input_shapes)):
        write_random_array(file, shape, 0.1 if POSITIVE_INPUTS.get(name) == index else -2, 2)
    return Workload(name, graph, input_shapes, result_shapes, inputs)
