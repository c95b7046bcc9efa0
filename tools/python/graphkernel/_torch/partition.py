"""Divides an ATen graph between compiled segments and PyTorch.

Supported nodes gather until PyTorch needs one of their values, and then become a segment. A view is
never a segment's result. Each side makes the views that it needs, which costs nothing, and keeps
the strides and the aliasing that the rest of the program expects.
"""

import logging
import operator
from collections import Counter
from contextlib import suppress
from typing import Any

import torch
from torch import fx
from torch._ops import OpOverload
from torch.utils._pytree import tree_leaves

from .._graph import Graph
from .rules.table import Unsupported, aten
from .segment import Layout, Segment
from .sizes import Evaluate
from .translator import Translator, is_size

log = logging.getLogger("graphkernel")


def partition(
    module: fx.GraphModule, evaluate: Evaluate, options: dict[str, Any]
) -> fx.GraphModule:
    nodes = list(module.graph.nodes)
    if any(isinstance(n.target, OpOverload) and n.target._schema.is_mutable for n in nodes):
        log.info("left to PyTorch: a whole graph, as it changes a tensor in place")
        return module
    with Graph("trial") as graph:
        trial = Translator(graph, evaluate)
        reasons = trial.try_nodes(nodes)
    for (op, reason), count in Counter((n.target, why) for n, why in reasons.items()).items():
        log.info("left to PyTorch: %s, %d in this graph: %s", op, count, reason)

    partitioner = Partitioner(evaluate, options)
    supported = {node for node in trial.values if not depends_on_callers_offset(node)}
    partitioner.views = {node for node in supported if is_like_view(node, evaluate)}
    for node in nodes:
        partitioner.add(node, is_supported=node in supported)
    return fx.GraphModule(module, partitioner.graph)


def depends_on_callers_offset(node: fx.Node) -> bool:
    """No guard fixes where an input starts in its storage, from which as_strided counts."""
    if node.target != aten.as_strided.default or not (node.args[3:] or node.kwargs):
        return False
    while node.target is operator.getitem or getattr(node.target, "is_view", False):
        node = node.args[0]
    return bool(node.op == "placeholder")


def is_like_view(node: fx.Node, evaluate: Evaluate) -> bool:
    """Also true of an op that keeps the gaps of its input, as a write into a slice does."""
    if node.target is operator.getitem:
        return is_like_view(node.args[0], evaluate)
    return node.target.is_view or any(
        evaluate(result.storage_offset()) or not Layout(result, evaluate).is_dense
        for result in tree_leaves(node.meta["val"])
        if isinstance(result, torch.Tensor)
    )


class Partitioner:
    def __init__(self, evaluate: Evaluate, options: dict[str, Any]) -> None:
        self.evaluate, self.options = evaluate, options
        self.graph = fx.Graph()
        self.views: set[fx.Node] = set()
        # The nodes of the next segment, in order.
        self.gathered: dict[fx.Node, None] = {}
        # What stands for each node in the new graph.
        self.placed: dict[fx.Node, Any] = {}
        self.compiled: set[fx.Node] = set()

    def add(self, node: fx.Node, is_supported: bool) -> None:
        if node in self.views or node in self.compiled:
            return
        if is_supported:
            # A segment gives tensors, so an op with several results takes its pieces along.
            pieces = [user for user in node.users if user.target is operator.getitem]
            self.gathered |= dict.fromkeys([node, *pieces])
        elif (size := self.find_size(node)) is not None:
            self.placed[node] = size
        else:
            self.place(node)

    def find_size(self, node: fx.Node) -> Any:
        with suppress(Unsupported):
            if node.op == "call_function" and is_size(node):
                return self.evaluate(node.meta["val"])
        return None

    def place(self, node: fx.Node) -> None:
        self.placed[node] = self.graph.node_copy(node, self.get_value)

    def get_value(self, node: fx.Node) -> Any:
        if node in self.gathered:
            self.finish_segment()
        elif node not in self.placed:
            self.place(node)
        return self.placed[node]

    def escapes(self, node: fx.Node) -> bool:
        return any(
            self.escapes(user) if user in self.views else self.find_size(user) is None
            for user in node.users
            if user not in self.gathered
        )

    def finish_segment(self) -> None:
        nodes = list(self.gathered)
        outputs = [node for node in nodes if self.escapes(node)]
        segment = Segment(nodes, outputs, self.views, self.evaluate, self.options)
        inputs = tuple(self.placed[node] for node in segment.inputs)
        results = self.graph.call_function(segment.run, inputs)
        for index, node in enumerate(outputs):
            self.placed[node] = self.graph.call_function(operator.getitem, (results, index))
        self.compiled.update(nodes)
        self.gathered.clear()
