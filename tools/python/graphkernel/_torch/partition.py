"""Divides an ATen graph between compiled segments and PyTorch.

Supported nodes gather until PyTorch needs one of their values, and then become a segment. A view is
never a segment's result. Each side makes the views that it needs, which costs nothing, and keeps
the strides and the aliasing that the rest of the program expects.
"""

import logging
import operator
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import fx
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves

from .._graph import Graph
from .draws import find_mould
from .layout import Layout
from .origin import describe_node
from .rules.table import aten
from .segment import Segment, Settings
from .symbols import SegmentSizes, Symbols, Values, get_formula, is_symbolic
from .translator import Translator, is_size

log = logging.getLogger("graphkernel")


def partition(module: fx.GraphModule, settings: Settings) -> fx.GraphModule:
    nodes, symbols = list(module.graph.nodes), Symbols(module.graph)
    if any(isinstance(n.target, OpOverload) and n.target._schema.is_mutable for n in nodes):
        log.info("left to PyTorch: a whole graph, as it changes a tensor in place")
        return module
    with Graph("trial") as graph:
        trial = Translator(graph, SegmentSizes(graph, symbols).evaluate)
        report(trial.try_nodes(nodes))

    supported = {
        node for node in trial.values if not is_size(node) and not depends_on_callers_offset(node)
    }
    partitioner = Partitioner(symbols, settings, {node for node in supported if is_like_view(node)})
    for node in nodes:
        partitioner.add(node, is_supported=node in supported)
    return fx.GraphModule(module, partitioner.graph)


def report(reasons: dict[fx.Node, str]) -> None:
    groups = defaultdict(list)
    for node, reason in reasons.items():
        groups[node.target, reason].append(node)
    for (op, reason), nodes in groups.items():
        count, first = len(nodes), describe_node(nodes[0])
        log.info(
            "left to PyTorch: %s, %d in this graph: %s. The first is %s", op, count, reason, first
        )


def depends_on_callers_offset(node: fx.Node) -> bool:
    """No guard fixes where an input starts in its storage, from which as_strided counts."""
    if node.target != aten.as_strided.default or not (node.args[3:] or node.kwargs):
        return False
    while node.target is operator.getitem or getattr(node.target, "is_view", False):
        node = node.args[0]
    return bool(node.op == "placeholder")


def is_like_view(node: fx.Node) -> bool:
    """Also true of an op that keeps the gaps of its input, as a write into a slice does."""
    if node.target is operator.getitem:
        return is_like_view(node.args[0])
    return node.target.is_view or any(
        get_formula(result.storage_offset()) != 0 or not Layout(result).is_dense
        for result in tree_leaves(node.meta["val"])
        if isinstance(result, torch.Tensor)
    )


class Partitioner:
    def __init__(self, symbols: Symbols, settings: Settings, views: set[fx.Node]) -> None:
        self.symbols, self.settings, self.views = symbols, settings, views
        self.graph = fx.Graph()
        # The nodes of the next segment, in order.
        self.gathered: dict[fx.Node, None] = {}
        # What stands for each node in the new graph.
        self.placed: dict[fx.Node, Any] = {}
        self.compiled: set[fx.Node] = set()
        self.values: tuple[fx.Node, ...] | None = None

    def add(self, node: fx.Node, is_supported: bool) -> None:
        if node in self.views or node in self.compiled or self.is_known_number(node):
            return
        if is_supported:
            # A segment gives tensors, so an op with several results takes its pieces along.
            pieces = [user for user in node.users if user.target is operator.getitem]
            self.gathered |= dict.fromkeys([node, *pieces])
        elif mould := self.find_mould(node):
            blank = self.make_blank(mould.meta["val"])
            self.placed[node] = self.graph.node_copy(
                node, lambda x: blank if x is mould else self.get_value(x)
            )
        else:
            self.place(node)

    def is_known_number(self, node: fx.Node) -> bool:
        is_number = node.op == "call_function" and is_size(node)
        return is_number and self.symbols.determine(get_formula(node.meta["val"]))

    def find_mould(self, node: fx.Node) -> fx.Node | None:
        """Random numbers that need only a tensor's layout are drawn ahead of its segment."""
        if mould := find_mould(node):
            layout = Layout(mould.meta["val"])
            if all(map(self.symbols.determine, layout.shape + layout.strides)):
                return mould
        return None

    def make_blank(self, example: torch.Tensor) -> fx.Node:
        layout, kind = Layout(example), {"dtype": example.dtype, "device": example.device}
        get_shape, get_strides = map(self.symbols.compile, (layout.shape, layout.strides))

        def blank(values: Values) -> torch.Tensor:
            return torch.empty_strided(get_shape(values), get_strides(values), **kind)

        return self.call(blank)

    def make_number(self, example: Any) -> Any:
        if not is_symbolic(formula := get_formula(example)):
            return formula
        compute, kind = self.symbols.compile([formula]), example.node.pytype

        def number(values: Values) -> Any:
            return kind(compute(values)[0])

        return self.call(number)

    def call(self, function: Callable[..., Any], *inputs: fx.Node) -> fx.Node:
        """The function takes the values of the symbols first."""
        if self.values is None:
            self.values = tuple(
                self.placed[x]
                if axis is None
                else self.graph.call_method("size", (self.placed[x], axis))
                for x, axis in self.symbols.places.values()
            )
        return self.graph.call_function(function, (self.values, *inputs))

    def place(self, node: fx.Node) -> None:
        if self.is_known_number(node):
            self.placed[node] = self.make_number(node.meta["val"])
        else:
            self.placed[node] = self.graph.node_copy(node, self.get_value)

    def get_value(self, node: fx.Node) -> Any:
        if node in self.gathered:
            self.finish_segment()
        elif node not in self.placed:
            self.place(node)
        return self.placed[node]

    def escapes(self, node: fx.Node) -> bool:
        return any(
            self.escapes(user) if user in self.views else not self.is_known_number(user)
            for user in node.users
            if user not in self.gathered and self.find_mould(user) is not node
        )

    def finish_segment(self) -> None:
        nodes = list(self.gathered)
        outputs = [node for node in nodes if self.escapes(node)]
        segment = Segment(nodes, outputs, self.views, self.symbols, self.settings)
        results = self.call(segment.run, *(self.placed[node] for node in segment.inputs))
        for index, node in enumerate(outputs):
            self.placed[node] = self.graph.call_function(operator.getitem, (results, index))
        self.compiled.update(nodes)
        self.gathered.clear()
