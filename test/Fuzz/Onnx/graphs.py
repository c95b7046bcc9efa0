"""Draws a small ONNX model from a seed, and asks ONNX Runtime and the reference for its results."""

import contextlib
import functools
import warnings
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnx import defs, helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from operators import RECIPES, Array, Dice, Unfit, need

TYPES = {
    "float": 12, "double": 2, "float16": 2, "int64": 3, "int32": 2, "int8": 1, "uint8": 1,
    "uint32": 1, "bool": 1,
}  # fmt: skip
UNKNOWN_ATTRIBUTE = "colour"

onnxruntime.set_default_logger_severity(4)


def to_dtype(name: str) -> np.dtype[Any]:
    return np.dtype({"float": "float32"}.get(name, name))


def run_session(model: onnx.ModelProto, inputs: dict[str, Array]) -> list[Array]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return list(onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs))


@functools.cache
def get_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1)


def ask_runtime(model: onnx.ModelProto, inputs: dict[str, Array]) -> list[Array]:
    """In another process, since some models crash it."""
    try:
        return get_worker().submit(run_session, model, inputs).result()
    except BrokenExecutor:
        get_worker.cache_clear()
        raise


def ask_reference(model: onnx.ModelProto, inputs: dict[str, Array]) -> list[Array]:
    with warnings.catch_warnings(action="ignore"):
        return [np.asarray(result) for result in ReferenceEvaluator(model).run(None, inputs)]


@dataclass
class Graph:
    opset: int
    nodes: list[onnx.NodeProto] = field(default_factory=list)
    inputs: dict[str, Array] = field(default_factory=dict)
    constants: dict[str, Array] = field(default_factory=dict)
    # By peer, for those that give any.
    answers: dict[str, list[Array]] = field(default_factory=dict)

    @property
    def outputs(self) -> list[str]:
        return list(self.nodes[-1].output)

    def build(self, dice: Dice | None = None) -> onnx.ModelProto:
        """With dice, the nodes are shuffled and most sizes are dynamic."""
        declared = [
            helper.make_tensor_value_info(
                name,
                helper.np_dtype_to_tensor_dtype(x.dtype),
                [dice.choice([size, None, f"n{size}"]) if dice else size for size in x.shape],
            )
            for name, x in self.inputs.items()
        ]
        graph = helper.make_graph(
            dice.sample(self.nodes, len(self.nodes)) if dice else self.nodes,
            "drawn",
            declared,
            [onnx.ValueInfoProto(name=name) for name in self.outputs],
            [numpy_helper.from_array(value, name) for name, value in self.constants.items()],
        )
        opsets = [helper.make_opsetid("", self.opset)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    def ask_peers(self) -> None:
        self.answers = {}
        model = self.build()
        for peer, ask in ("ONNX Runtime", ask_runtime), ("the reference", ask_reference):
            with contextlib.suppress(Exception):
                if len(answer := ask(model, self.inputs)) == len(self.outputs):
                    self.answers[peer] = answer

    def add_operand(self, dice: Dice, value: Any) -> str:
        """Lists and scalars decide shapes and axes, so they are constants. A tuple holds floats."""
        if value is None:
            return ""
        name = f"t{len(self.inputs) + len(self.constants)}"
        is_data, is_real = isinstance(value, np.ndarray), isinstance(value, tuple)
        array = value if is_data else np.array(value, np.float32 if is_real else np.int64)
        (self.inputs if is_data and array.ndim and dice.flag() else self.constants)[name] = array
        return name

    def add_node(self, dice: Dice, schema: defs.OpSchema, first: str, x: Array) -> None:
        arguments = RECIPES[schema.name](dice, x)
        operands = [arguments.get(formal.name) for formal in schema.inputs[1:]]
        names = [first, *(self.add_operand(dice, v) for v in operands + arguments.get("...", []))]
        while not names[-1]:
            names.pop()
        count = arguments.get("->") or dice.randint(max(schema.min_output, 1), schema.max_output)
        if schema.name == "BatchNormalization":
            count = 3 if self.opset >= 14 and arguments["training_mode"] else 1
        outputs = [f"y{len(self.nodes)}_{index}" for index in range(count)]
        node = helper.make_node(schema.name, names, outputs)
        for name, formal in sorted(schema.attributes.items()):
            if arguments.get(name) is not None:
                kind = int(formal.type)
                node.attribute.append(helper.make_attribute(name, arguments[name], attr_type=kind))
        self.nodes.append(node)


def find_schema(name: str, opset: int) -> defs.OpSchema:
    need(defs.has(name, opset) and not defs.get_schema(name, opset).deprecated)
    return defs.get_schema(name, opset)


def list_types(schema: defs.OpSchema) -> list[str]:
    return [name for name in TYPES if f"tensor({name})" in schema.inputs[0].types]


def start(dice: Dice, op: str) -> Graph:
    """A graph of one node, which a peer can run."""
    while True:
        graph = Graph(dice.choice([*range(7, defs.onnx_opset_version() + 1), *range(18, 26)]))
        dice.opset = graph.opset
        with contextlib.suppress(Unfit):
            schema = find_schema(op, graph.opset)
            types = list_types(schema)
            dtype = to_dtype(dice.choices(types, [TYPES[name] for name in types])[0])
            x = dice.tensor(dice.shape(dice.choice([0, 1, 2, 2, 3, 3, 4, 4])), dtype)
            (graph.constants if op == "Range" else graph.inputs)["x"] = x
            graph.add_node(dice, schema, "x", x)
            graph.ask_peers()
            if graph.answers:
                return graph


def extend(dice: Dice, graph: Graph) -> Graph:
    """One more node, where the peers agree on a result that has not been rounded."""
    results = [answer[0] for answer in graph.answers.values()]
    x = results[0]
    need(len(results) == 2 and np.array_equal(*results) and x.size <= 500 and x.ndim <= 4)
    need((np.abs(x.astype(float)) <= 8).all() and (x.astype(float) * 4 % 1 == 0).all())
    # Which zero an op gives is often open, and a reciprocal would show it.
    schema = find_schema(dice.choice(sorted(RECIPES.keys() - {"Range", "Reciprocal"})), graph.opset)
    need(x.dtype in map(to_dtype, list_types(schema)))
    longer = Graph(graph.opset, [*graph.nodes], {**graph.inputs}, {**graph.constants})
    longer.add_node(dice, schema, graph.outputs[0], x)
    longer.ask_peers()
    need(len(longer.answers) == 2)
    return longer


def draw(dice: Dice, op: str) -> Graph:
    graph = start(dice, op)
    for _ in range(dice.choice([0, 0, 2, 5])):
        with contextlib.suppress(Unfit):
            graph = extend(dice, graph)
    if dice.random() < 0.02:
        dice.choice(graph.nodes).attribute.append(helper.make_attribute(UNKNOWN_ATTRIBUTE, 1))
    return graph
