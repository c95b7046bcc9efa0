"""Compiles a run of ATen nodes, and calls it on tensors that are laid out as PyTorch expects."""

import logging
from collections.abc import Container, Sequence
from typing import Any

import torch
from torch import fx

from .. import _ops as ops
from .._compile import Program, compile
from .._graph import Graph
from .._tensor import Tensor
from .sizes import Evaluate
from .translator import Translator

log = logging.getLogger("graphkernel")


class Layout:
    """gk's tensors are row-major, so one crosses to or from PyTorch with its axes as in memory."""

    def __init__(self, example: torch.Tensor, evaluate: Evaluate) -> None:
        self.shape = [evaluate(size) for size in example.shape]
        self.strides = [evaluate(stride) for stride in example.stride()]
        twin = torch.empty_strided(self.shape, self.strides, device="meta")
        order = sorted(range(twin.ndim), key=lambda axis: -self.strides[axis])
        self.is_dense = twin.permute(order).is_contiguous()
        is_permuted = self.is_dense and not twin.is_contiguous()
        self.order = order if is_permuted else sorted(order)
        self.is_permuted = is_permuted
        self.is_plain = twin.stride() == torch.empty(self.shape, device="meta").stride()


class Segment:
    """`outputs` are among the `nodes`. The `views` that those need are translated with them."""

    def __init__(
        self,
        nodes: Sequence[fx.Node],
        outputs: Sequence[fx.Node],
        views: Container[fx.Node],
        evaluate: Evaluate,
        options: dict[str, Any],
    ) -> None:
        self.inputs: list[fx.Node] = []
        self.input_layouts: list[Layout] = []
        self.output_layouts = [Layout(node.meta["val"], evaluate) for node in outputs]

        def fetch(node: fx.Node) -> Tensor:
            if node in views:
                return translator.translate_node(node)
            translator.values[node] = self.add_input(graph, node, evaluate)
            return translator.values[node]

        with Graph("segment") as graph:
            translator = Translator(graph, evaluate, fetch)
            for node in nodes:
                translator.translate_node(node)
            for node, layout in zip(outputs, self.output_layouts):
                graph.output(transpose(translator.values[node], layout.order))
        program = Program(graph)
        log.debug("compiling\n%s", program)
        self.call = compile(program, **options)._call_torch

    def add_input(self, graph: Graph, node: fx.Node, evaluate: Evaluate) -> Tensor:
        example = node.meta["val"]
        layout = Layout(example, evaluate)
        self.inputs.append(node)
        self.input_layouts.append(layout)
        stored = graph.input(
            [layout.shape[axis] for axis in layout.order], example.dtype, node.name
        )
        return transpose(stored, [layout.order.index(axis) for axis in range(stored.ndim)])

    def run(self, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        pairs = zip(inputs, self.input_layouts)
        results = self.call(*[x.permute(to.order) if to.is_permuted else x for x, to in pairs])
        for result, layout in zip(results, self.output_layouts):
            if not layout.is_plain:
                # In place, since autograd would not let users write to a view that was made here.
                result.as_strided_(layout.shape, layout.strides)
        return results


def transpose(x: Tensor, order: list[int]) -> Tensor:
    return x if order == sorted(order) else ops.transpose(x, permutation=order)
