"""The symbolic numbers of a graph from torch.compile, which each call's arguments fix."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import sympy
import torch
from torch import fx
from torch.utils._sympy.printers import PythonPrinter

from .. import _ops as ops
from .._graph import Graph, Size
from .rules.table import require
from .sizes import OPERATORS, SYMBOLIC, DynamicSizes

# A Python number, or an expression of SymPy that has symbols.
Formula = Any
# The value that each of a graph's `Symbols.places` has in one call.
Values = Sequence[int | float]


def get_formula(number: Any) -> Formula:
    if not isinstance(number, SYMBOLIC):
        return number
    formula = number.node.expr
    return formula if formula.free_symbols else number.node.pytype(formula)


def is_symbolic(formula: Formula) -> bool:
    return isinstance(formula, sympy.Basic)


class Symbols:
    def __init__(self, graph: fx.Graph) -> None:
        found: dict[Formula, tuple[fx.Node, int | None]] = {}
        for node in graph.find_nodes(op="placeholder"):
            example = node.meta.get("val")
            is_tensor = isinstance(example, torch.Tensor)
            for axis, number in enumerate(example.shape) if is_tensor else [(None, example)]:
                if is_symbolic(formula := get_formula(number)):
                    found.setdefault(formula, (node, axis))
        # The argument, and if that is a tensor the axis, at which each formula is found. A backward
        # graph may be given a product, and not its factors.
        self.places = {
            formula: place
            for formula, place in found.items()
            if formula.is_Symbol or not formula.free_symbols <= found.keys()
        }
        self.names = {
            formula: sympy.Symbol(f"values[{index}]", **formula.assumptions0)
            for index, formula in enumerate(self.places)
        }

    def determine(self, formula: Formula) -> bool:
        if not is_symbolic(formula) or formula.free_symbols <= self.names.keys():
            return True
        return bool(formula.xreplace(self.names).free_symbols <= set(self.names.values()))

    def compile(self, formulas: Sequence[Formula]) -> Callable[[Values], list[Any]]:
        """Gives a function that computes them all. SymPy would take longer than most graphs."""
        texts = [
            PythonPrinter().doprint(each.xreplace(self.names)) if is_symbolic(each) else repr(each)
            for each in formulas
        ]
        scope = {"math": math, "torch": torch, "inf": math.inf, "nan": math.nan}
        function: Callable[[Values], list[Any]] = eval(
            f"lambda values: [{', '.join(texts)}]", scope
        )
        return function


class SegmentSizes(DynamicSizes):
    """A number that does not follow from the shapes of a segment's inputs is one more input."""

    def __init__(self, graph: Graph, symbols: Symbols) -> None:
        super().__init__()
        self.graph, self.symbols = graph, symbols
        # The formula and the type of each such input, in order.
        self.passed: list[tuple[Formula, str]] = []

    def evaluate(self, number: Any) -> Any:
        formula = get_formula(number)
        if not is_symbolic(formula):
            return formula
        require(self.symbols.determine(formula), "a size or a number depends on data")
        require(not isinstance(number, torch.SymBool), "a truth value depends on sizes")
        if isinstance(number, torch.SymInt):
            return self.compute(formula)
        return self.pass_in(formula, "float64")

    def compute(self, formula: sympy.Expr) -> int | Size:
        if formula.is_Integer or formula in self.known or self.can_combine(formula):
            return super().compute(formula)
        self.known[formula] = ops.read_size(self.pass_in(formula, "int64"), position=0)
        return self.known[formula]

    def can_combine(self, formula: sympy.Expr) -> bool:
        if type(formula) not in OPERATORS or (formula.is_Pow and not formula.exp.is_Integer):
            return False
        parts = [formula, *formula.args]
        return all(part.is_integer and self.symbols.determine(part) for part in parts)

    def pass_in(self, formula: Formula, dtype: str) -> Any:
        self.passed.append((formula, dtype))
        return self.graph.input([], dtype, f"number{len(self.passed)}")
