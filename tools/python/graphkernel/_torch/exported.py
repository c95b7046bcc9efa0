"""Translates the whole of an exported program."""

import functools
from collections import defaultdict
from typing import Any

import torch
from torch import fx
from torch._ops import HigherOrderOperator, OpOverload
from torch.export import ExportedProgram
from torch.export.graph_signature import InputKind, OutputKind, TensorArgument

from .. import _ops as ops
from .._compile import Program
from .._graph import Graph, Size, smaller
from .._native import Error
from .._tensor import Tensor
from .guards import Guards
from .margins import MARGINS
from .origin import describe_node
from .rules import RULES
from .rules.recurrence import mend_lstm_states
from .rules.table import Unsupported, aten, require
from .sizes import DynamicSizes
from .translator import Translator, get_shape
from .whole import replace_margins

# The types of the function's arguments imply the first. The second is a guard, and there are
# guards for all that the third says.
ASSERTIONS = (
    aten._assert_tensor_metadata.default,
    aten._assert_scalar.default,
    aten.sym_constrain_range_for_size.default,
)


def from_torch(program: ExportedProgram) -> Program:
    """Gives the gk IR of what torch.export.export gave, or an Error that lists every op it lacks.

    The function takes the program's tensor inputs, after any buffers that it changes. Other weights
    are copied into it. If it draws random numbers, it takes an int64 seed last. It gives the
    program's outputs, after the new value of whatever it changes.
    """
    if not isinstance(program, ExportedProgram):
        raise TypeError(f"from_torch takes what torch.export.export gives, not {type(program)}")
    with replace_margins(), mend_lstm_states():
        original, program = program, simplify(program)
    with Graph("main") as graph:
        importer = Importer(program, graph)
        problems = importer.add_inputs()
        nodes = [node for node in program.graph.nodes if node.target not in ASSERTIONS]
        problems |= importer.translator.try_nodes(nodes)
        if problems := problems or importer.add_guards(original) or importer.add_outputs():
            raise Error(describe(problems))
    return Program(graph)


def simplify(program: ExportedProgram) -> ExportedProgram:
    """Takes the time to trace a program again only if it needs that."""
    if program.range_constraints:
        # The translator decomposes only ops of fixed sizes.
        table = torch.export.default_decompositions()
        chosen = {op: table[op] for op in table if op not in RULES}
        return program.run_decompositions(chosen | MARGINS)
    # The export gives the wrong rank to an LSTM's states, and to the margin loss of a single row.
    suspects = {*MARGINS, aten.lstm.input}
    if any(hides_effects(node.target) or node.target in suspects for node in program.graph.nodes):
        return program.run_decompositions(dict(MARGINS))
    return program


def hides_effects(op: Any) -> bool:
    if isinstance(op, OpOverload):
        return op._schema.is_mutable or torch.Tag.maybe_aliasing_or_mutating in op.tags
    return isinstance(op, HigherOrderOperator)  # Such as a block under no_grad.


def describe(problems: dict[fx.Node, str]) -> str:
    names = defaultdict(list)
    for node, reason in problems.items():
        names[node.target if node.op == "call_function" else node.op, reason].append(node)
    lines = ["from_torch cannot translate these parts of the program:"]
    for (op, reason), (first, *others) in names.items():
        more = f" and {len(others)} more" if others else ""
        lines.append(f"  {op}, at {describe_node(first)}{more}: {reason}")
    return "\n".join(lines)


class ProgramTranslator(Translator):
    """For a whole program, in which sizes may depend on data, and random numbers on a seed."""

    def __init__(self, graph: Graph, sizes: DynamicSizes) -> None:
        super().__init__(graph, sizes.evaluate, checks=sizes.checks)
        self.sizes = sizes
        self.seed: Tensor | None = None

    def learn(self, number: Any, value: Tensor | Size | int) -> None:
        self.sizes.learn(number, value)

    def draw_seed(self) -> Tensor:
        """The steps between ops are large, so that nearby seeds share no stream."""
        if self.seed is None:
            self.seed = self.graph.input([], torch.int64, "seed")
        self.seed = self.seed + self.graph.scalar(0x9E3779B97F4A7C15, torch.int64)
        return self.seed


class Importer:
    """Gives the function its arguments, weights and results."""

    def __init__(self, program: ExportedProgram, graph: Graph) -> None:
        self.program, self.graph = program, graph
        self.sizes = DynamicSizes()
        self.translator = ProgramTranslator(graph, self.sizes)
        self.arguments: dict[str, Tensor] = {}

    def add_inputs(self) -> dict[fx.Node, str]:
        signature, problems = self.program.graph_signature, {}
        weights = self.program.state_dict | self.program.constants
        changed = {spec.target for spec in signature.output_specs}
        placeholders = self.program.graph.find_nodes(op="placeholder")
        for node, spec in zip(placeholders, signature.input_specs, strict=True):
            if not isinstance(spec.arg, TensorArgument):
                continue  # Export has written each constant argument into the graph.
            is_argument = spec.kind == InputKind.USER_INPUT or spec.target in changed
            try:
                get_shape(node.meta["val"], evaluate=lambda size: size)
                if is_argument:
                    value = self.add_argument(spec.target or node.name, node)
                    self.translator.values[node] = value
                elif node.users:
                    self.translator.values[node] = self.graph.constant(weights[spec.target])
            except Unsupported as reason:
                problems[node] = str(reason)
        return problems

    def add_argument(self, name: str, node: fx.Node) -> Tensor:
        example = node.meta["val"]
        formulas = [size if isinstance(size, int) else size.node.expr for size in example.shape]
        fixed = [None if getattr(size, "free_symbols", None) else int(size) for size in formulas]
        self.arguments[name] = x = self.graph.input(fixed, example.dtype, name)
        for axis, (formula, size) in enumerate(zip(formulas, x.shape)):
            if isinstance(size, Size):
                with self.graph.named(f"{name}.{axis}"):
                    self.sizes.bind(formula, size, self.program.range_constraints)
        with self.graph.named(name):
            return self.translator.conform(x, example)

    def add_guards(self, original: ExportedProgram) -> dict[fx.Node, str]:
        """Tracing a program again makes some guards stricter, so these are the original's."""
        guards, graph = Guards(self.program, self.sizes), self.program.graph
        node = next(iter(graph.nodes))
        try:
            with self.graph.named("inputs"):
                for source in original._guards_code:
                    guards.check(source)
                for node in graph.find_nodes(op="call_function", target=ASSERTIONS[1]):
                    guards.check_symbolic(fx.map_arg(node.args[0], lambda x: x.meta["val"]))
        except Unsupported as reason:
            return {node: f"a guard cannot be checked: {reason}"}
        return {}

    def add_outputs(self) -> dict[fx.Node, str]:
        output = self.program.graph.output_node()
        try:
            for node, spec in zip(output.args[0], self.program.graph_signature.output_specs):
                if node is None:
                    continue
                require(isinstance(spec.arg, TensorArgument), "it gives what is no tensor")
                is_update = spec.kind != OutputKind.USER_OUTPUT
                overwritten = self.arguments[spec.target] if is_update else None
                value = self.attach_checks(self.translator.get_value(node))
                self.graph.output(value, overwrites=overwritten)
        except Unsupported as reason:
            return {output: str(reason)}
        return {}

    def attach_checks(self, value: Tensor) -> Tensor:
        """The compiler drops a check that no result depends on."""
        if not self.sizes.checks or 0 in value.shape:
            return value
        with self.graph.named("checks"):
            truths: list[Size | int] = [*self.sizes.checks]
            passed = self.graph.scalar(functools.reduce(smaller, truths), "int64")
            self.sizes.checks.clear()
            return ops.select(passed == 1, value, self.graph.scalar(0, value.dtype))
