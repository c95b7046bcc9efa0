"""Turns the nodes of an ATen graph into gk ops."""

import functools
import inspect
import operator
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import fx
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves

from .. import _ops as ops
from .._graph import Graph, Size
from .._native import Error
from .._tensor import Tensor
from .decomposition import find_decomposition, trace
from .eager import require_acceptance
from .origin import find_line
from .rules import RULES
from .rules.spectrum import COMPLEX_OPS
from .rules.table import SHOWN_BY_RESULT, Call, Shape, Unsupported, aten, get_dtype, require
from .sizes import SYMBOLIC, Evaluate

DTYPES = {
    *(torch.float16, torch.bfloat16, torch.float32, torch.float64),
    *(torch.complex64, torch.complex128),
    *(torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64),
}


def get_shape(example: Any, evaluate: Evaluate) -> Shape:
    """Raises Unsupported unless a gk tensor can stand for the example."""
    require(isinstance(example, torch.Tensor), "it takes or gives what is no tensor")
    require(example.device.type == "cpu", f"a tensor is on {example.device}")
    require(example.layout == torch.strided, f"a tensor's layout is {example.layout}")
    require(example.dtype in DTYPES, f"a tensor's type is {example.dtype}")
    return [evaluate(size) for size in example.shape]


def is_size(node: fx.Node) -> bool:
    """Whether a node's value is a number, which needs no ops if its formula can be evaluated."""
    return isinstance(node.meta.get("val"), SYMBOLIC) or node.target in SIZE_QUERIES


SIZE_QUERIES = {torch.ops.aten.sym_size.int, torch.ops.aten.sym_numel.default}
# These read a number from a tensor. It stays a tensor unless it is an integer.
ITEMS = {aten._local_scalar_dense.default, aten.item.default}
# The numbers for which rules also take such a tensor.
NUMBER_OPERANDS = {"other", "value", "fill_value", "s", "min", "max"}


@functools.cache
def count_parameters(op: OpOverload) -> int | None:
    """How many arguments its rule takes, unless that is any number."""
    parameters = inspect.signature(RULES[op]).parameters.values()
    return None if any(p.kind == p.VAR_POSITIONAL for p in parameters) else len(parameters) - 1


def bind_arguments(op: OpOverload, args: Any, kwargs: Any) -> list[Any]:
    """Those that the op's rule takes. It must not ignore any other."""
    schema = op._schema.arguments
    values = [*args, *(kwargs.get(each.name, each.default_value) for each in schema[len(args) :])]
    pairs = [
        (each, value) for each, value in zip(schema, values) if each.name not in SHOWN_BY_RESULT
    ]
    taken = pairs[: count_parameters(op)]
    for each, value in pairs[len(taken) :]:
        is_default = value is each.default_value or (value is False and not each.default_value)
        require(is_default, f"its argument '{each.name}' is not supported")
    for each, value in taken:
        takes_tensor = "Tensor" in str(each.type) or each.name in NUMBER_OPERANDS
        require(takes_tensor or not isinstance(value, Tensor), f"its '{each.name}' depends on data")
    return [value for _, value in taken]


class Translator:
    """Adds ops to a graph. `fetch` gives the value of a node that has not been translated."""

    def __init__(
        self,
        graph: Graph,
        evaluate: Evaluate,
        fetch: Callable[[fx.Node], Any] | None = None,
        checks: list[Size] | None = None,
    ) -> None:
        self.graph, self.evaluate = graph, evaluate
        self.checks = [] if checks is None else checks
        self.fetch = fetch or self.make_stand_in
        self.values: dict[fx.Node, Any] = {}
        self.decomposing: list[OpOverload] = []
        # Says, after a name, which line of the user's is being translated.
        self.place = ""

    def draw_seed(self) -> Tensor:
        raise Unsupported("it draws from PyTorch's generator")

    def learn(self, number: Any, value: Tensor | Size | int) -> None:
        """Told the value of a number that may depend on data. Only a whole program can use that."""

    def try_nodes(self, nodes: Iterable[fx.Node]) -> dict[fx.Node, str]:
        """Translates what it can, and gives the reason for each op that it cannot."""
        reasons = {}
        for node in nodes:
            is_left_piece = node.target is operator.getitem and node.args[0] not in self.values
            is_work = not is_size(node) or node.target in ITEMS
            if node.op == "call_function" and is_work and not is_left_piece:
                try:
                    self.translate_node(node)
                except Unsupported as reason:
                    reasons[node] = str(reason)
        return reasons

    def make_stand_in(self, node: fx.Node) -> Tensor:
        """Lets the nodes after an unsupported one be tried."""
        return self.make_zeros(node.meta.get("val"))

    def make_zeros(self, example: Any) -> Tensor:
        shape = get_shape(example, self.evaluate)
        return ops.broadcast_to(self.graph.scalar(0, example.dtype), shape)

    def get_value(self, node: fx.Node) -> Any:
        if is_size(node):
            return self.evaluate(node.meta["val"])
        return self.values[node] if node in self.values else self.fetch(node)

    def translate_node(self, node: fx.Node) -> Any:
        if node.target is operator.getitem:
            result = self.get_value(node.args[0])[node.args[1]]
        else:
            require(isinstance(node.target, OpOverload), "it is no ATen op")
            args, kwargs = fx.map_arg((node.args, node.kwargs), self.get_value)
            source = fx.map_arg(node.args[:1] or [None], lambda first: first.meta.get("val"))[0]
            line = find_line(node)
            self.place = f" at {line}" if line else ""
            with self.graph.named(node.name + self.place):
                result = self.translate(node.target, args, kwargs, node.meta.get("val"), source)
            if not node.target.is_view:
                require_acceptance(node, self.evaluate)
        self.values[node] = result
        return result

    def translate(self, op: OpOverload, args: Any, kwargs: Any, example: Any, source: Any) -> Any:
        """By the op's rule, or else by its decomposition, if every op in that translates."""
        require(not op._schema.is_mutable, "it changes a tensor in place")
        reason = "it has no rule"
        if op in RULES:
            try:
                return self.apply_rule(op, bind_arguments(op, args, kwargs), example, source)
            except (Unsupported, Error) as refusal:
                reason = str(refusal).splitlines()[0]
        decomposition = find_decomposition(op)
        if decomposition is None or op in self.decomposing:
            raise Unsupported(f"{op}: {reason}" if self.decomposing else reason)
        self.decomposing.append(op)
        try:
            return self.conform(trace(decomposition, args, kwargs, self.translate), example)
        except Unsupported as refusal:
            if isinstance(example, torch.Tensor) and 0 in get_shape(example, self.evaluate):
                return self.make_zeros(example)
            raise Unsupported(reason if op in RULES else str(refusal)) from None
        finally:
            self.decomposing.pop()

    def apply_rule(self, op: OpOverload, arguments: list[Any], example: Any, source: Any) -> Any:
        examples = tree_leaves(example)
        tensors = [x for x in examples if isinstance(x, torch.Tensor)]
        for x in tensors:
            get_shape(x, evaluate=lambda size: size)
        dtypes = [get_dtype(x) for x in tree_leaves(arguments) if isinstance(x, Tensor)]
        for dtype in [] if op in COMPLEX_OPS else dtypes + [x.dtype for x in tensors]:
            require(not dtype.is_complex, f"a tensor's type is {dtype}")
        context = self.evaluate, self.draw_seed, self.checks
        call = Call(self.graph, op, f"{op}{self.place}", source, examples, *context)
        try:
            return self.conform(RULES[op](call, *arguments), example)
        except TypeError:
            # Any integer in ATen may be symbolic, even one that is an attribute in gk.
            is_dynamic = any(isinstance(x, Size) for x in tree_leaves(arguments))
            require(not is_dynamic, "an argument that must be fixed is dynamic")
            raise

    def conform(self, result: Any, example: Any) -> Any:
        """Gives each result the type that PyTorch does, and holds it to PyTorch's shape."""
        if isinstance(example, list | tuple):
            return [self.conform(*pair) for pair in zip(result, example, strict=True)]
        if example is None:
            return None  # Such as a gradient that nobody asked for.
        if isinstance(example, SYMBOLIC):
            is_integer = isinstance(example, torch.SymInt)
            self.learn(example, ops.read_size(result, position=0) if is_integer else result)
            return self.evaluate(example)
        for size, value in zip(getattr(example, "shape", ()), result.shape):
            self.learn(size, value)
        shape = get_shape(example, self.evaluate)
        if all(isinstance(size, int) for size in [*shape, *result.shape]):
            require(list(result.shape) == shape, f"gk gives the shape {result.shape}, not {shape}")
        else:
            result = ops.reshape(result, shape)  # Shows the compiler which sizes are equal.
        same_type = getattr(torch, result.dtype) == example.dtype
        return result if same_type else ops.cast(result, dtype=example.dtype)
