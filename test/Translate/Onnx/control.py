# REQUIRES: onnx
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Branches, loops and sequences, against NumPy. With --peer, ONNX Runtime must agree too."""

import sys

import numpy as np
from driver import call, compare, narrow, normal, refusal, run
from models import build, declare, ints, node, save
from onnx import TensorProto, ValueInfoProto, helper

BOOL, INT = TensorProto.BOOL, TensorProto.INT64
IMPORT = "gk-translate", "--import-onnx", "m.onnx"
CONSTANTS = {
    **{name: np.int64(value) for name, value in {"zero": 0, "one": 1, "last": -1}.items()},
    **{"first": ints(0), "second": ints(1), "true": np.array(True), "two": np.float32(2)},
}
HEAD = [declare("i", [], INT), declare("on", [], BOOL)]


def op(text, **attributes):
    """A node from "outputs = Op inputs", in which _ is an absent input."""
    outputs, (name, *inputs) = (side.split() for side in text.split("="))
    return node(name, [entry.strip("_") for entry in inputs], outputs, **attributes)


def to_nodes(nodes):
    return [op(entry) if isinstance(entry, str) else entry for entry in nodes]


def graph(inputs, outputs, *nodes):
    named = [ValueInfoProto(name=x) if isinstance(x, str) else x for x in inputs]
    results = [ValueInfoProto(name=name) for name in outputs.split()]
    return helper.make_graph(to_nodes(nodes), "body", named, results)


def branch(text, outputs, then, otherwise):
    return op(
        text, then_branch=graph([], outputs, *then), else_branch=graph([], outputs, *otherwise)
    )


def loop(text, inputs, outputs, *nodes):
    return op(text, body=graph(HEAD + inputs.split(), outputs, *nodes))


def make(nodes, inputs, outputs, opset=18):
    model = build(to_nodes(nodes), inputs, outputs, CONSTANTS, opset)
    model.ir_version = 8
    return save(model)


def check(nodes, declared, formula, *calls, opset=18):
    """Imports the model once, so that nothing is known of the inputs. Returns the IR."""
    make(nodes, {x.name: x for x in declared}, formula(*calls[0]), opset)
    call(*IMPORT, "-o", "m.mlir")
    for index, values in enumerate(calls):
        inputs = {x.name: np.asarray(value) for x, value in zip(declared, values)}
        expected = {name: narrow(y) for name, y in formula(*values).items()}
        for flags in [[], ["--interpret"]][: 1 if index else 2]:
            compare(run("m.mlir", inputs, expected, *flags), expected)
        # ONNX Runtime does not know the shape of the rows of no trip.
        if "--peer" in sys.argv and all(y.size for y in expected.values()):
            import onnxruntime

            onnxruntime.set_default_logger_severity(3)
            answers = onnxruntime.InferenceSession("m.onnx").run(list(expected), inputs)
            compare(dict(zip(expected, answers)), expected)
    return call("gk-opt", "m.mlir")


def refuses(cause, *nodes):
    inputs = {"x": declare("x", ["n", 3]), "c": declare("c", [], BOOL), "m": declare("m", [], INT)}
    make(nodes, inputs, ["y"])
    assert cause in (line := refusal(*IMPORT)), line


ROWS, COUNT = declare("x", ["n", 3]), declare("m", [], INT)
x = normal(4, 3)

# As in a merged decoder, one branch ignores the past, and sizes differ. The other has a branch.
inner = branch("z = If big", "u", ["u = Neg all"], ["u = Mul all two"])
cached = [op("all = Concat past x", axis=0), "sum = ReduceSum all", "big = Greater sum two", inner]
check(
    [branch("y = If c", "z", cached, ["z = Identity x"])],
    [ROWS, declare("past", ["p", 3]), declare("c", [1], BOOL)],
    lambda x, past, c: {"y": np.r_[past, x] * (-1 if past.sum() > 50 else 2) if c[0] else x},
    (x, x + 9, [True]),
    (-abs(x), -abs(x[:1]), [True]),
    (x, x[:0], [False]),
)

# PyTorch's squeeze of a dynamic axis.
nodes = [
    op("rows = Shape x", end=1),
    "c = Equal rows second",
    branch("y = If c", "z", ["z = Squeeze x first"], ["z = Identity x"]),
]
check(nodes, [ROWS], lambda x: {"y": x[0]}, (x[:1],))
assert "that it squeezes to have size 1" in refusal("gk-run", "m.mlir", "--dim=x.0=2")
compare(run("m.onnx", {"x": x}, ["y"]), {"y": x})

# A counted loop reads an outer name, and holds a loop whose length is its own trip.
nested = loop("next = Loop i _ a", "b", "on2 d", "on2 = Identity on", "d = Add b x")
text = check(
    [
        loop(
            "y rows = Loop m true x",
            "a",
            "on1 next row",
            "on1 = Identity on",
            nested,
            "row = Neg a",
        )
    ],
    [ROWS, COUNT],
    lambda x, m: {
        "y": x * (1 + sum(range(m))),
        "rows": np.float32([-x * (1 + sum(range(i))) for i in range(m)]).reshape(-1, *x.shape),
    },
    (x, 4),
    (x, 0),
    (x[:1], -2),
)
assert text.count("scf.for") == 2 and "scf.while" not in text


def double(x, m):
    """What a loop carries grows, until the data or the limit stops it."""
    y, sums = x[:1], []
    while len(sums) < m and (not sums or sums[-1] < 100):
        y = np.r_[y, 2 * y]
        sums.append(y.sum())
    return {"y": y, "sums": np.float32(sums)}


body = ["more = Mul a two", op("b = Concat a more", axis=0), op("s = ReduceSum b", keepdims=0)]
limit = op("limit = Constant", value_float=100.0)
nodes = [
    "top = Slice x first second",
    loop("y sums = Loop m true top", "a", "go b s", *body, limit, "go = Less s limit"),
]
ones = np.ones((2, 3), np.float32)
check(nodes, [ROWS, COUNT], double, (ones, 99), (ones, 2), (ones, 0))

# Each trip of each loop draws other numbers.
draw = op("r = RandomUniform", shape=[2], seed=1.0)
nested = loop("rs = Loop m _", "", "on2 r", "on2 = Identity on", draw)
make([loop("y = Loop m _", "", "on1 rs", "on1 = Identity on", nested)], {"m": ints(3)}, ["y"])
assert len(np.unique(run("m.onnx", {"m": ints(3)}, ["y"])["y"])) == 3 * 3 * 2

step = graph(["s", "a", "b"], "t u v", "p = Mul a b", "t = Add s p", "u = Neg t", "v = Neg a")
options = {"scan_input_axes": [0, -1], "scan_input_directions": [0, 1], "num_scan_inputs": 2}
options |= {"scan_output_axes": [-1, 0], "scan_output_directions": [0, 1]}
check(
    ["turned = Transpose x", op("y sums rows = Scan start x turned", body=step, **options)],
    [ROWS, declare("start", [3])],
    lambda x, start: {
        "y": start + (x * x[::-1]).sum(0),
        "sums": -(start + np.cumsum(x * x[::-1], 0)).T,
        "rows": -x[::-1],
    },
    (x, x[0]),
    (x[:0], x[0]),
)

# A scan output that is also a state has sizes that are known before the loop.
step = graph(["s", "a"], "t u", "p = Add s a", "t = Relu p", "u = Identity t")
nodes = [op("y rows = Scan start x", body=step, num_scan_inputs=1)]
make(nodes, {"x": declare("x", ["t", "b"]), "start": declare("start", ["b"])}, ["rows"])
call(*IMPORT, "-o", "m.mlir")
assert "gk.allocates" not in call("gk-opt", "m.mlir", "--gk-pipeline")


def scan_batch(batch, lengths):
    sums = np.zeros_like(batch)
    for row, sequence, length in zip(sums, batch, lengths):
        row[:length] = np.cumsum(sequence[:length][::-1], 0)
    return {"y": sums[range(len(sums)), lengths - 1], "sums": sums}


step = graph(["s", "a"], "t u", "t = Add s a", "u = Identity t")
nodes = [
    "none = Sub x x",
    op("start = ReduceSum none", axes=[1], keepdims=0),
    op("y sums = Scan lengths start x", body=step, num_scan_inputs=1, directions=[1]),
]
declared = [declare("x", ["b", "t", 3]), declare("lengths", ["b"], INT)]
check(nodes, declared, scan_batch, (normal(2, 4, 3), ints(4, 2)), opset=8)

# Lists of known length leave nothing behind.
nodes = [
    op("columns = SplitToSequence x", axis=1, keepdims=0),
    "middle = SequenceAt columns one",
    "negated = Neg middle",
    "fewer = SequenceErase columns zero",
    "more = SequenceInsert fewer negated last",
    "maybe = Optional more",
    "list = OptionalGetElement maybe",
    op("y = ConcatFromSequence list", axis=-1, new_axis=1),
    op("flat = ConcatFromSequence list", axis=0),
    "count = SequenceLength list",
    "has = OptionalHasElement maybe",
    op("width = Constant", value_int=2),
    op("parts = SplitToSequence x width", axis=1),
    "rest = SequenceAt parts last",
]
text = check(
    nodes,
    [ROWS],
    lambda x: {
        "y": (y := np.c_[x[:, 1], -x[:, 1], x[:, 2]]),
        "flat": y.T.ravel(),
        "count": 3,
        "has": True,
        "rest": x[:, 2:],
    },
    (x,),
)
assert "tuple" not in text and "scf" not in text

# A dynamic axis in pieces of 3, and a list of different shapes, read at a dynamic position.
nodes = [
    op("width = Constant", value_int=3),
    "pieces = SplitToSequence x width",
    "count = SequenceLength pieces",
    op("whole = ConcatFromSequence pieces", axis=0),
    "piece = SequenceAt pieces m",
    op("columns = SplitToSequence x one", axis=1, keepdims=0),
    "column = SequenceAt columns m",
    "turned = Transpose x",
    "pair = SequenceConstruct x turned",
    "y = SequenceAt pair m",
]


def split_by_three(x, m):
    pieces = np.split(x, range(3, len(x), 3))
    return {
        "count": len(pieces),
        "whole": x,
        "piece": pieces[m],
        "column": x[:, m],
        "y": (x, x.T)[m],
    }


check(nodes, [ROWS, COUNT], split_by_three, (x, 1), (x, -2), (x[:3], -1), (x[:2], 0))
np.save("far.npy", np.int64(1))
assert "outside the sequence" in refusal(
    "gk-run", "m.mlir", "--input=x=in0.npy", "--input=m=far.npy"
)

# PyTorch's repeat_interleave, and an assignment to an element of a list.
nodes = [
    "count = Shape times",
    op("ones = ConstantOfShape count", value=helper.make_tensor("one", INT, [1], [1])),
    "rows = SplitToSequence x ones",
    "counts = SplitToSequence times ones",
    "empty = SequenceEmpty",
    "trips = SequenceLength rows",
    loop(
        "pieces = Loop trips true empty",
        "a",
        "on b",
        "row = SequenceAt rows i",
        "own = SequenceAt counts i",
        op("shape = Concat own second", axis=0),
        "piece = Expand row shape",
        "b = SequenceInsert a piece",
    ),
    op("y = ConcatFromSequence pieces", axis=0),
    "old = SequenceAt rows m",
    "new = Neg old",
    "fewer = SequenceErase rows m",
    "changed = SequenceInsert fewer new m",
    op("z = ConcatFromSequence changed", axis=0),
]
check(
    nodes,
    [ROWS, declare("times", ["n"], INT), COUNT],
    lambda x, times, m: {"y": x.repeat(times, 0), "z": np.r_[x[:m], -x[m : m + 1], x[m + 1 :]]},
    (x, ints(2, 0, 1, 3), 1),
    (x, ints(1, 1, 0, 0), 3),
    (x[:1], ints(2), 0),
)

# A traced `unbind` has an output for each row.
names = " ".join(f"row{number}" for number in range(300))
ones = helper.make_tensor("ones", INT, [300], [1] * 300)
nodes = [op("ones = Constant", value=ones), f"{names} = Split x ones"]
check(nodes, [ROWS], lambda x: {"row280": x[280:281]}, (normal(300, 3),))

# As TorchScript writes it: a loop over a list's elements, which appends to other lists. One takes
# pieces of different sizes, one only some of the elements, and one is read as it grows.
keep = branch("k2 = If big", "k", ["k = SequenceInsert k1 row"], ["k = Identity k1"])
body = [
    "on1 = Identity on",
    "row = SequenceAt rows i",
    "s2 = SequenceInsert s1 row",
    "end = Unsqueeze i first",
    "head = Slice x first end",
    "turned = Transpose head",
    "r2 = SequenceInsert r1 turned",
    "lead = Gather row zero",
    "big = Greater lead two",
    keep,
    "before = SequenceAt t1 last",
    "total = Add before row",
    "t2 = SequenceInsert t1 total",
]
nodes = [
    op("rows = SplitToSequence x", keepdims=0),
    "n = SequenceLength rows",
    "empty = SequenceEmpty",
    "seed = SequenceConstruct start",
    loop("s r k3 t = Loop n true empty empty empty seed", "s1 r1 k1 t1", "on1 s2 r2 k2 t2", *body),
    op("stacked = ConcatFromSequence s", axis=1, new_axis=1),
    op("ragged = ConcatFromSequence r", axis=1),
    op("kept = ConcatFromSequence k3", axis=0, new_axis=1),
    op("totals = ConcatFromSequence t", axis=0, new_axis=1),
]
x[[1, 3], 0], x[[0, 2], 0] = 5, 0
check(
    nodes,
    [ROWS, declare("start", [3])],
    lambda x, start: {
        "stacked": x.T,
        "ragged": np.concatenate([x[:0], *(x[:i] for i in range(len(x)))]).T,
        "kept": x[x[:, 0] > 2],
        "totals": np.cumsum(np.r_[[start], x], 0),
    },
    (x, x[0]),
    (x[:0], x[0]),
)

same, go = "on1 = Identity on", "on1 b"
refuses("one branch gives", branch("y = If c", "z", ["z = Neg x"], ["z = Gather x zero"]))
refuses("condition 'm' must hold a bool", branch("y = If m", "z", ["z = Neg x"], ["z = Neg x"]))
refuses("but a trip makes it", loop("y = Loop m _ x", "a", go, same, "b = Unsqueeze a first"))
refuses("has 2 inputs, but gets 3", loop("y = Loop m _ x", "", go, same, "b = Neg x"))
refuses("needs the condition and 1 more", loop("y = Loop m _ x", "a", "on1", same))
refuses("Add node 'Add:b'", loop("y = Loop m _ x", "a", go, same, "b = Add a i"))
refuses("lacks the attribute 'body'", "y = Loop m _ x")
empty = "empty = SequenceEmpty"
reads = "b = SequenceErase a"
refuses("within that loop", empty, loop("y = Loop m _ empty", "a", go, same, reads))
refuses(
    "only be appended to", empty, loop("y = Loop m _ empty", "a", go, same, "b = SequenceEmpty")
)
refuses("supported only within a model", "y = SequenceConstruct x")
refuses("operand 0 is a sequence", empty, "y = Neg empty")
refuses("outside a sequence of length 0", empty, "y = SequenceAt empty zero")
refuses("differ in rank", "list = SequenceConstruct x m", "y = SequenceErase list m")
refuses("the optional has no value", "nothing = Optional", "y = OptionalGetElement nothing")
