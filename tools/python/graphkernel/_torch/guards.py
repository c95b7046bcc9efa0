"""The conditions on sizes under which an exported program is its module."""

import ast
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import torch
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind
from torch.utils._sympy.printers import PythonPrinter

from .._graph import Size, larger, smaller
from .rules.table import Unsupported, require
from .sizes import DynamicSizes, divide_down

Integer = int | Size


class Ratio(NamedTuple):
    """A number, exactly. The denominator is positive, and a truth is 0 or 1."""

    top: Integer
    bottom: Integer = 1


def exceeds(a: Ratio, b: Ratio) -> Integer:
    return smaller(larger(a.top * b.bottom - b.top * a.bottom, 0), 1)


def differs(a: Ratio, b: Ratio) -> Integer:
    return exceeds(a, b) + exceeds(b, a)


def divide(a: Ratio, b: Ratio) -> Ratio:
    sign = larger(smaller(b.top, 1), -1)
    return Ratio(a.top * b.bottom * sign, a.bottom * b.top * sign)


def floor(a: Ratio) -> Ratio:
    return Ratio(divide_down(a.top, a.bottom))


def negate(a: Ratio) -> Ratio:
    return Ratio(0 - a.top, a.bottom)


def add(a: Ratio, b: Ratio) -> Ratio:
    return Ratio(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom)


def multiply(a: Ratio, b: Ratio) -> Ratio:
    return Ratio(a.top * b.top, a.bottom * b.bottom)


def choose(pick: Callable[[Integer, Integer], Integer], *numbers: Ratio) -> Ratio:
    a, *rest = numbers
    for b in rest:
        a = Ratio(pick(a.top * b.bottom, b.top * a.bottom), a.bottom * b.bottom)
    return a


def truncate(a: Ratio) -> Ratio:
    above, below = (floor(Ratio(larger(top, 0), a.bottom)) for top in (a.top, 0 - a.top))
    return add(above, negate(below))


# By the class of Python's operator, or the name of the function.
MEANINGS: dict[object, Callable[..., Ratio]] = {
    ast.Add: add,
    ast.Sub: lambda a, b: add(a, negate(b)),
    ast.Mult: multiply,
    ast.Div: divide,
    ast.FloorDiv: lambda a, b: floor(divide(a, b)),
    ast.Mod: lambda a, b: add(a, negate(multiply(floor(divide(a, b)), b))),
    ast.USub: negate,
    ast.Not: lambda a: Ratio(1 - differs(a, Ratio(0))),
    ast.And: lambda *truths: choose(smaller, *truths),
    ast.Or: lambda *truths: choose(larger, *truths),
    ast.Eq: lambda a, b: Ratio(1 - differs(a, b)),
    ast.NotEq: lambda a, b: Ratio(differs(a, b)),
    ast.Gt: lambda a, b: Ratio(exceeds(a, b)),
    ast.Lt: lambda a, b: Ratio(exceeds(b, a)),
    ast.GtE: lambda a, b: Ratio(1 - exceeds(b, a)),
    ast.LtE: lambda a, b: Ratio(1 - exceeds(a, b)),
    "max": lambda *numbers: choose(larger, *numbers),
    "min": lambda *numbers: choose(smaller, *numbers),
    "abs": lambda a: choose(larger, a, negate(a)),
    "math.floor": floor,
    "math.ceil": lambda a: negate(floor(negate(a))),
    "math.trunc": truncate,
    "float": lambda a: a,
    "torch.sym_float": lambda a: a,
}


class Guards:
    """Reads conditions as Python's source, the one form of them that a saved program keeps."""

    def __init__(self, program: ExportedProgram, sizes: DynamicSizes) -> None:
        self.program, self.sizes = program, sizes

    def check(self, source: str) -> None:
        tree = ast.parse(source, mode="eval").body
        holds = self.compute(tree).top
        self.sizes.require(holds, f"torch.export, which assumed {ast.unparse(tree)}")

    def check_symbolic(self, condition: torch.SymBool | bool) -> None:
        formula = condition if isinstance(condition, bool) else condition.node.expr
        self.check(PythonPrinter().doprint(formula))

    def compute(self, tree: ast.expr) -> Ratio:
        key: object
        match tree:
            case ast.Constant(value=int(number) | float(number)):
                ratio = Fraction(number)
                require(ratio.denominator <= 1024, f"sizes cannot be compared exactly by {number}")
                return Ratio(ratio.numerator, ratio.denominator)
            case ast.Name(id=name):
                known = {str(formula): size for formula, size in self.sizes.known.items()}
                require(name in known, f"{name} does not follow from the inputs' shapes")
                return Ratio(known[name])
            case ast.Subscript() | ast.Attribute():
                return Ratio(self.sizes.evaluate(self.look_up(tree)))
            case ast.BinOp(left=left, op=op, right=right):
                key, operands = type(op), [left, right]
            case ast.Compare(left=left, ops=[comparison], comparators=[right]):
                key, operands = type(comparison), [left, right]
            case ast.UnaryOp(op=unary, operand=operand):
                key, operands = type(unary), [operand]
            case ast.BoolOp(op=connective, values=operands):
                key = type(connective)
            case ast.Call(func=function, args=operands):
                key = ast.unparse(function)
            case _:
                key = None
        require(key in MEANINGS, f"sizes cannot compute {ast.unparse(tree)}")
        return MEANINGS[key](*map(self.compute, operands))

    def look_up(self, tree: ast.expr) -> Any:
        """The value of such a path as `L['x'].size()[0]`, among the examples of the inputs."""
        try:
            match tree:
                case ast.Name(id="L"):
                    return self.name_inputs()
                case ast.Subscript(value=owner, slice=key):
                    return self.look_up(owner)[ast.literal_eval(key)]
                case ast.Call(func=ast.Attribute(value=owner, attr="size"), args=[]):
                    return self.look_up(owner).shape
                case ast.Attribute(value=owner, attr=name):
                    return getattr(self.look_up(owner), name)
        except (LookupError, AttributeError):
            pass
        raise Unsupported(f"{ast.unparse(tree)} is not among the inputs' sizes")

    def name_inputs(self) -> dict[str, Any]:
        specs = self.program.graph_signature.input_specs
        nodes = zip(self.program.graph.find_nodes(op="placeholder"), specs)
        flat = [node.meta.get("val") for node, spec in nodes if spec.kind == InputKind.USER_INPUT]
        args, kwargs = self.program.call_spec.in_spec.unflatten(flat)
        names = self.program.module_call_graph[0].signature.forward_arg_names or []
        inputs = Inputs({"flat_args": flat, **dict(zip(names, args)), **kwargs})
        inputs.keywords = kwargs
        return inputs


class Inputs(dict[str, Any]):
    """A guard names the parameters `*rest` and `**named`, where the signature has their items."""

    keywords: dict[str, Any]

    def __missing__(self, name: str) -> dict[Any, Any]:
        parts = [key.rpartition("_") for key in self]
        items = {
            int(n): self[f"{name}_{n}"] for stem, _, n in parts if stem == name and n.isdigit()
        }
        return items or self.keywords
