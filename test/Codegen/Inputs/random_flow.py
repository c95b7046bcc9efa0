"""Prints execution tests of random nests of branches and loops: random_flow.py FIRST_SEED COUNT.

Each op is written twice, as MLIR and as Python, which gives the expected results. A tensor is a
list of rows of two i32.
"""

import itertools
import random
import sys
from collections.abc import Callable

Rows = list[list[int]]
HEADER = "!t = tensor<?x2xi32>\n!row = tensor<1x2xi32>\n"


def add(x: Rows, y: Rows) -> Rows:
    """The rows of `y` repeat."""
    pairs = zip(x, itertools.cycle(y))
    return [[(a + b + 2**31) % 2**32 - 2**31 for a, b in zip(*pair, strict=True)] for pair in pairs]


def total(x: Rows) -> Rows:
    return add([[sum(row[column] for row in x) for column in (0, 1)]], [[0, 0]])


def put(x: Rows, position: int, row: Rows) -> Rows:
    return [row[0] if number == position else old for number, old in enumerate(x)]


class Function:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        # Otherwise it needs an allocator only if tensors of different sizes meet in a handover.
        self.resizes = seed % 2 == 1
        self.mlir: list[str] = []
        self.python: list[str] = []
        self.names = (f"v{number}" for number in itertools.count())
        self.tensors, self.sizes = ["x", "y"], ["c1", "c2"]
        self.depth = 0

    def write(self, mlir: str | None, python: str | None = None) -> None:
        indent = "  " * (self.depth + 1)
        self.mlir += [indent + mlir] if mlir else []
        self.python += [indent + python] if python else []

    def op(self, mlir: str, python: str | None = None) -> str:
        name = next(self.names)
        self.write(f"%{name} = {mlir}", python and f"{name} = {python}")
        return name

    def pick(self) -> str:
        return self.random.choice(self.tensors[-self.random.choice([2, 4, 100]) :])

    def row(self) -> str:
        x = self.pick()
        return self.op(f"gk.reduce sum %{x} axes [0] : !t -> !row", f"total({x})")

    def rows(self, x: str) -> str:
        return self.op(f"gk.dim %{x} axis 0 : !t", f"len({x})")

    def size(self) -> str:
        """A number from 0 to 3."""
        kind = self.random.choice(["known", "rows", "computed"])
        if kind == "known":
            return self.random.choice(self.sizes)
        if kind == "rows":
            n = self.rows(self.pick())
        else:
            row = self.row()
            n = self.op(f"gk.read_size %{row} at 1 : !row", f"{row}[0][1]")
        return self.op(f"arith.andi %{n}, %c3 : index", f"{n} & 3")

    def compute(self) -> None:
        x = self.pick()
        kind = self.random.choice(["double", "mix", "put"] + ["append", "keep"] * self.resizes)
        if kind == "double":
            y = self.op(f"gk.add %{x}, %{x} : !t", f"add({x}, {x})")
        elif kind == "mix":
            row, n = self.row(), self.rows(x)
            wide = self.op(f"gk.broadcast_to %{row} sizes(%{n}) : !row -> !t")
            y = self.op(f"gk.add %{x}, %{wide} : !t", f"add({x}, {row})")
        elif kind == "put":
            row, n = self.row(), self.size()
            scalar = self.op(f"gk.from_size %{n} : tensor<i64>")
            at = self.op(f"gk.reshape %{scalar} : tensor<i64> -> tensor<1xi64>")
            y = self.op(
                f"gk.scatter %{x}, %{at}, %{row} : !t, tensor<1xi64>, !row", f"put({x}, {n}, {row})"
            )
        elif kind == "append":
            row = self.row()
            y = self.op(f"gk.concat %{x}, %{row} axis 0 : !t, !row -> !t", f"{x} + {row}")
        else:
            n, rows = self.size(), self.rows(x)
            count = self.op(f"arith.minsi %{n}, %{rows} : index")
            y = self.op(
                f"gk.slice %{x} starts [0, 0] steps [1, 1] sizes(%{count}) : !t -> !t", f"{x}[:{n}]"
            )
        self.tensors.append(y)

    def fill(self, most: int) -> None:
        for _ in range(self.random.randint(most // 2, most)):
            nests = self.depth < 3 and self.random.random() < 0.5 / (self.depth + 1)
            choices: list[Callable[[], None]] = [self.branch, self.count, self.repeat]
            (self.random.choice(choices) if nests else self.compute)()

    def body(self, tensors: list[str], sizes: list[str], count: int) -> list[str]:
        """Leaves the depth raised, for the terminator."""
        outer = self.tensors, self.sizes
        self.tensors, self.sizes = self.tensors + tensors, self.sizes + sizes
        self.depth += 1
        self.fill(3)
        yielded = [self.pick() for _ in range(count)]
        self.tensors, self.sizes = outer
        return yielded

    def end(self, mlir: str, targets: list[str], sources: list[str], closing: str = "}") -> None:
        self.write(mlir, f"{', '.join(targets)} = {', '.join(sources)}")
        self.depth -= 1
        self.write(closing)

    def fresh(self, count: int) -> list[str]:
        return list(itertools.islice(self.names, count))

    def branch(self) -> None:
        n = self.size()
        condition = self.op(f"arith.cmpi slt, %{n}, %c2 : index", f"{n} < 2")
        results = self.fresh(self.random.randint(1, 2))
        self.write(f"{ssa(results)} = scf.if %{condition} -> ({types(results)}) {{")
        for opening, closing in (f"if {condition}:", "} else {"), ("else:", "}"):
            self.write(None, opening)
            yielded = self.body([], [], len(results))
            self.end(f"scf.yield {ssa(yielded)} : {types(results)}", results, yielded, closing)
        self.tensors = self.tensors + results

    def start(self) -> tuple[list[str], str]:
        carried = self.fresh(self.random.randint(1, 3))
        initial = [self.pick() for _ in carried]
        self.write(None, f"{', '.join(carried)} = {', '.join(initial)}")
        return carried, ", ".join(f"%{a} = %{b}" for a, b in zip(carried, initial, strict=True))

    def count(self) -> None:
        trips = self.size()
        carried, bindings = self.start()
        trip, *results = self.fresh(1 + len(carried))
        self.write(
            f"{ssa(results)} = scf.for %{trip} = %c0 to %{trips} step %c1 "
            f"iter_args({bindings}) -> ({types(carried)}) {{",
            f"for {trip} in range({trips}):",
        )
        yielded = self.body(carried, [trip], len(carried))
        self.end(f"scf.yield {ssa(yielded)} : {types(carried)}", carried, yielded)
        self.write(None, f"{', '.join(results)} = {', '.join(carried)}")
        self.tensors = self.tensors + results

    def repeat(self) -> None:
        carried, bindings = self.start()
        passed = self.fresh(self.random.randint(1, 2))
        trip, same, last, *results = self.fresh(3 + len(passed))
        self.write(None, f"{trip} = 0")
        self.write(
            f"%{last}, {ssa(results)} = scf.while (%{trip} = %c0, {bindings}) "
            f": (index, {types(carried)}) -> (index, {types(passed)}) {{",
            "while True:",
        )
        outer, self.tensors = self.tensors, self.tensors + carried
        sources = self.body([], [trip], len(passed))
        limit = self.size()
        self.tensors = outer
        goes = self.op(f"arith.cmpi slt, %{trip}, %{limit} : index", f"{trip} < {limit}")
        self.end(
            f"scf.condition(%{goes}) %{trip}, {ssa(sources)} : index, {types(passed)}",
            [same, *passed],
            [trip, *sources],
            f"}} do {{ ^bb0(%{same}: index, {', '.join(f'%{name}: !t' for name in passed)}):",
        )
        self.write(None, f"  if not {goes}: break")
        yielded = self.body(passed, [same], len(carried))
        after = self.op(f"arith.addi %{same}, %c1 : index", f"{same} + 1")
        self.end(
            f"scf.yield %{after}, {ssa(yielded)} : index, {types(carried)}",
            [trip, *carried],
            [after, *yielded],
        )
        self.write(None, f"{', '.join([last, *results])} = {', '.join([same, *passed])}")
        self.tensors, self.sizes = self.tensors + results, [*self.sizes, last]


def ssa(names: list[str]) -> str:
    return ", ".join("%" + name for name in names)


def types(names: list[str]) -> str:
    return ", ".join(["!t"] * len(names))


def spell(tensors: list[Rows]) -> str:
    return "; ".join(f"{rows} in ({len(rows)}, 2)" for rows in tensors)


def print_test(seed: int) -> None:
    function = Function(seed)
    if not function.resizes:
        function.tensors = ["x", function.op("gk.add %x, %x : !t", "add(x, x)")]
    function.fill(6)
    results = [*function.tensors[-4:], function.pick()]
    scope = {"add": add, "total": total, "put": put, "c1": 1, "c2": 2}
    exec("\n".join(["def run(x, y):", *function.python, f"  return {', '.join(results)}"]), scope)
    for counts in (3, 2), (2, 5), (0, 1), (9, 0):
        draw = function.random.randint
        inputs = [[[draw(-9, 9), draw(-9, 9)] for _ in range(count)] for count in counts]
        print(f"// CALL: {spell(inputs)} -> {spell(scope['run'](*inputs))}")
    print(f"func.func @seed_{seed}(%x: !t, %y: !t) -> ({types(results)}) {{")
    for number in range(4):
        print(f"  %c{number} = arith.constant {number} : index")
    print(*function.mlir, f"  return {ssa(results)} : {types(results)}", "}\n", sep="\n")


if __name__ == "__main__":
    print(HEADER)
    for seed in range(int(sys.argv[1]), int(sys.argv[1]) + int(sys.argv[2])):
        print_test(seed)
