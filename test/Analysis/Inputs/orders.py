"""Checks that moving ops, or fusing them, changes nothing that is known of sizes.

usage: orders.py FILE | COUNT

FILE has one op on each line. COUNT is a number of random graphs. Each function is tried in several
orders, which must all give the same sizes, before and after fusion, and as many kernels.
"""

import random
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ORDERS = 6
TYPE = "tensor<?x?xf32>"

Function = tuple[str, list[str], str]  # The first line, the ops and the return.


def read_functions(text: str) -> list[Function]:
    bodies = [
        found.splitlines() for found in re.findall(r"^func\.func.*?(?=^})", text, re.M | re.S)
    ]
    return [(lines[0], lines[1:-1], lines[-1]) for lines in bodies]


def make_function(seed: int) -> Function:
    """Ops that tie sizes to each other in every way, whether or not any call could satisfy them."""
    choose = random.Random(seed)
    arguments = [f"%x{number}" for number in range(8)]
    tensors, sizes, ops = list(arguments), ["%two", "%six"], []
    for number in range(24):
        x, y, m, n = *choose.choices(tensors, k=2), *choose.choices(sizes, k=2)
        axis, one, two = choose.randrange(2), f"{TYPE} -> {TYPE}", f"{TYPE}, {TYPE} -> {TYPE}"
        size_ops = [f"gk.dim {x} axis {axis} : {TYPE}"] * 4 + [
            f"gk.broadcast_size {m}, {n}",
            f"arith.{choose.choice(['addi', 'muli', 'divsi'])} {m}, {n} : index",
        ]
        tensor_ops = [
            f"gk.add {x}, {y} : {TYPE}",
            f"gk.exp {x} : {TYPE}",
            f"gk.transpose {x} permutation [1, 0] : {one}",
            f"gk.reshape {x} sizes({m}, {n}) : {one}",
            f"gk.broadcast_to {x} sizes({m}, {n}) : {one}",
            f"gk.tile {x} repeats [2, 1] : {one}",
            f"gk.concat {x}, {y} axis {axis} : {two}",
            f"gk.matmul {x}, {y} : {two}",
        ]
        is_size = number < 6 or choose.random() < 0.3
        ops.append(f"%v{number} = {choose.choice(size_ops if is_size else tensor_ops)}")
        (sizes if is_size else tensors).append(f"%v{number}")
    results = tensors[len(arguments) :]
    ops += ["%two = arith.constant 2 : index", "%six = arith.constant 6 : index"]
    parameters = ", ".join(f"{name}: {TYPE}" for name in arguments)
    types = ", ".join([TYPE] * len(results))
    head = f"func.func @random{seed}({parameters}) -> ({types}) {{"
    return head, ops, f"return {', '.join(results)} : {types}"


def shuffle(ops: list[str], seed: int) -> list[str]:
    """A random order in which each value is defined before its uses."""
    choose, left, order = random.Random(seed), [re.findall(r"%\w+", op) for op in ops], []
    lines = {names[0]: op for names, op in zip(left, ops, strict=True)}
    while left:
        ready = [names for names in left if not any(name in lines for name in names[1:])]
        names = choose.choice(ready)
        left.remove(names)
        order.append(lines.pop(names[0]))
    return order


def write(function: Function, number: int, seed: int) -> str:
    """Each value is named in its location, after the function's number and its own name."""
    head, ops, end = function
    unnamed = re.compile(r' loc\("\w+"\)')
    head = re.sub(r"%(\w+): (tensor<.*?>)", rf'\g<0> loc("{number}.\1")', unnamed.sub("", head))
    ops = [unnamed.sub("", op) for op in shuffle(ops, seed)]
    ops = [re.sub(r"%(\w+) =.*", rf'\g<0> loc("{number}.\1")', op) for op in ops]
    return "\n".join([head, *ops, end, "}\n"])


def main(source: str) -> None:
    if source.isdigit():
        functions = [make_function(seed) for seed in range(int(source))]
    else:
        functions = read_functions(Path(source).read_text())
    sizes, kernels = defaultdict(set), defaultdict(set)
    for seed in range(ORDERS):
        module = "".join(write(function, number, seed) for number, function in enumerate(functions))
        command = ["gk-opt", "--gk-explain-sizes", "--gk-fuse", "--gk-explain-sizes"]
        done = subprocess.run(command, input=module, text=True, capture_output=True, check=False)
        assert done.returncode == 0, re.findall("error: .*", done.stderr)
        for name, shape in re.findall(r"(\S+) has the sizes (.*)", done.stderr):
            sizes[name].add(shape)
        for name, body in re.findall(r"func\.func @(\w+)(.*?)return", done.stdout, re.S):
            kernels[name].add(body.count("gk.kernel"))
    assert len(kernels) == len(functions) < len(sizes)
    assert not (varying := {name: seen for name, seen in sizes.items() if len(seen) > 1}), varying
    if not source.isdigit():  # Grouping is greedy, so in a tangled graph the order may tell.
        assert all(len(counts) == 1 for counts in kernels.values()), kernels


if __name__ == "__main__":
    main(*sys.argv[1:])
