"""Compiles a run of ATen nodes, and calls it on tensors that are laid out as PyTorch expects."""

import logging
import time
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import fx

from .. import _ops as ops
from .._compile import Options, Program, compile_graph
from .._graph import Graph
from .._tensor import Tensor
from .layout import Layout
from .packing import Code, Packer
from .symbols import SegmentSizes, Symbols, Values, is_symbolic
from .translator import Translator, is_size

log = logging.getLogger("graphkernel")


class Settings(NamedTuple):
    options: Options
    packs_weights: bool


class Segment:
    """`outputs` are among the `nodes`. The `views` that those need are translated with them."""

    def __init__(
        self,
        nodes: Sequence[fx.Node],
        outputs: Sequence[fx.Node],
        views: Container[fx.Node],
        symbols: Symbols,
        settings: Settings,
    ) -> None:
        self.nodes, self.outputs = nodes, outputs
        self.symbols, self.options = symbols, settings.options
        self.inputs = find_inputs(nodes, views)
        self.input_layouts = [Layout(node.meta["val"]) for node in self.inputs]
        self.output_layouts = [Layout(node.meta["val"]) for node in outputs]
        self.restridden = [
            (index, symbols.compile(layout.shape), symbols.compile(layout.strides))
            for index, layout in enumerate(self.output_layouts)
            if not layout.is_plain()
        ]
        self.packer = Packer(self.compile, nodes if settings.packs_weights else [], self.inputs)

    def run(self, values: Values, *inputs: torch.Tensor) -> Sequence[torch.Tensor]:
        results = self.packer.run(values, list(inputs))
        for index, get_shape, get_strides in self.restridden:
            # In place, since autograd would not let users write to a view that was made here.
            results[index].as_strided_(get_shape(values), get_strides(values))
        return results

    def compile(self, constants: Mapping[int, torch.Tensor]) -> Code:
        """`constants` take the places of some inputs, which the code then ignores."""
        start = time.perf_counter()
        taken = [index for index in range(len(self.inputs)) if index not in constants]
        with Graph("segment") as graph:
            sizes = SegmentSizes(graph, self.symbols)
            translator = Translator(graph, sizes.evaluate, lambda x: translator.translate_node(x))
            given = {self.inputs[i]: self.add_input(graph, sizes, i) for i in taken}
            for node, x in given.items():
                translator.values[node] = translator.conform(x, node.meta["val"])
            for index, weight in constants.items():
                translator.values[self.inputs[index]] = graph.constant(weight)
            for node in self.nodes:
                translator.translate_node(node)
            for node, layout in zip(self.outputs, self.output_layouts):
                graph.output(transpose(translator.values[node], layout.order))
        if log.isEnabledFor(logging.DEBUG):
            log.debug("compiling\n%s", Program(graph).ir(elide=True))
        call = compile_graph(graph, self.options, consume=True)._call_torch
        message = "compiled %d ops in %.2f s, with %d weights packed"
        log.info(message, len(self.nodes), time.perf_counter() - start, len(constants))

        layouts = list(enumerate(self.input_layouts[index] for index in taken))
        permuted = [(place, layout.order) for place, layout in layouts if layout.is_permuted]
        gapped = [place for place, layout in layouts if not layout.is_dense]
        compute_numbers = self.symbols.compile([formula for formula, _ in sizes.passed])
        dtypes = [dtype for _, dtype in sizes.passed]

        def run(values: Values, inputs: list[torch.Tensor]) -> Sequence[torch.Tensor]:
            tensors = [inputs[index] for index in taken]
            for place, order in permuted:
                tensors[place] = tensors[place].permute(order)
            for place in gapped:
                tensors[place] = tensors[place].contiguous()
            return call(*tensors, *map(np.array, compute_numbers(values), dtypes))

        return run

    def add_input(self, graph: Graph, sizes: SegmentSizes, index: int) -> Tensor:
        node, layout = self.inputs[index], self.input_layouts[index]
        formulas = [layout.shape[axis] for axis in layout.order]
        shape = [None if is_symbolic(formula) else formula for formula in formulas]
        stored = graph.input(shape, node.meta["val"].dtype, node.name)
        for formula, size in zip(formulas, stored.shape):
            if is_symbolic(formula) and formula.is_Symbol:
                sizes.known.setdefault(formula, size)
        return transpose(stored, [layout.order.index(axis) for axis in range(stored.ndim)])


def find_inputs(nodes: Sequence[fx.Node], views: Container[fx.Node]) -> list[fx.Node]:
    inputs, seen = [], set(nodes)

    def visit(user: fx.Node) -> None:
        for node in user.all_input_nodes:
            if node not in seen and not is_size(node):
                seen.add(node)
                if node in views:
                    visit(node)
                else:
                    inputs.append(node)

    for node in nodes:
        visit(node)
    return inputs


def transpose(x: Tensor, order: list[int]) -> Tensor:
    return x if order == sorted(order) else ops.transpose(x, permutation=order)
