# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
# REQUIRES: onnx
"""What a written model keeps of its source, and how it obeys a profile."""

import json
from pathlib import Path

import numpy as np
import onnx
from driver import call, compare, normal, refusal, run
from models import build, declare, ints, node, save


def profile(ops, opset=13, **keys):
    text = {"version": 2, "format": "onnx", "opset": opset, "ops": ops, **keys}
    Path("t.json").write_text(json.dumps(text))
    return "--target=t.json"


def write(source, *flags):
    call("gk-compile", source, "-o", "out.onnx", *flags)
    onnx.checker.check_model("out.onnx", full_check=True)
    return onnx.load("out.onnx").graph


def kinds(graph):
    return [entry.op_type for entry in graph.node]


def agree(source, inputs, outputs):
    compare(*(run(path, inputs, outputs, "--interpret") for path in ("out.onnx", source)))


def mlir(text):
    Path("m.mlir").write_text(text)
    return "m.mlir"


def dynamic_sizes_keep_their_names():
    nodes = [
        node("Reshape", ["x", "heads"], ["split"]),
        node("Slice", ["split", "last", "first", "one", "last"], ["back"]),
        node("Add", ["back", "split"], ["y"]),
    ]
    weights = {"heads": ints(0, 0, 2, 3), "last": ints(-1), "first": ints(-99), "one": ints(1)}
    x, y = declare("x", ["batch", "tokens", 6]), declare("y", ["batch", "tokens", 2, 3])
    graph = write(save(build(nodes, {"x": x}, [y], weights)), "--target=onnx-17")
    assert (list(graph.input), list(graph.output)) == ([x], [y])
    agree("m.onnx", {"x": normal(2, 5, 6)}, ["y"])


def sizes_are_computed_once_and_not_checked():
    nodes = [
        node("MatMul", ["x", "w"], ["wide"]),
        node("Shape", ["x"], ["sizes"], end=2),
        node("Concat", ["sizes", "heads"], ["shape"], axis=0),
        node("Reshape", ["wide", "shape"], ["y"]),
    ]
    weights = {"w": normal(3, 8), "heads": ints(-1, 4)}
    x, y = declare("x", ["batch", "tokens", 3]), declare("y", [None] * 4)
    found = kinds(write(save(build(nodes, {"x": x}, [y], weights, opset=15)), "--target=onnx-15"))
    assert found.count("Shape") <= 1 and not {"Slice", "Where", "Div"} & set(found), found
    agree("m.onnx", {"x": normal(2, 5, 3)}, ["y"])


def indices_out_of_range_keep_their_meaning():
    source = mlir("""
      func.func @main(%x: tensor<?x2xf32>, %i: tensor<4xi32>) -> tensor<?x2xf32> {
        %rows = gk.gather %x, %i axis 0 : tensor<?x2xf32>, tensor<4xi32> -> tensor<4x2xf32>
        %y = gk.scatter sum %x, %i, %rows : tensor<?x2xf32>, tensor<4xi32>, tensor<4x2xf32>
        return %y : tensor<?x2xf32>
      }""")
    assert {"Gather", "ScatterND"} <= set(kinds(write(source, "--target=onnx-16")))
    for rows in 0, 3:
        inputs = {"arg0": normal(rows, 2), "arg1": np.array([2, -1, 3, 2], np.int32)}
        agree(source, inputs, ["result0"])


def a_bound_that_is_left_out_is_limited_too():
    source = save(
        build(
            [node("Clip", ["x", "low"], ["y"])],
            {"x": normal(9)},
            ["y"],
            {"low": np.zeros((), np.float32)},
        )
    )
    ops = {"Clip": {"limits": {"min": [0], "max": [6]}}, "Max": True}
    assert kinds(write(source, profile(ops))) == ["Max"]


def quantising_does_not_count_on_a_cast_to_saturate():
    nodes = [node("QuantizeLinear", ["x", "scale"], ["y"])]
    source = save(build(nodes, {"x": normal(4)}, ["y"], {"scale": np.array(0.003, np.float32)}))
    ops = dict.fromkeys(["Div", "Round", "Max", "Min", "Cast"], True)
    assert kinds(write(source, profile(ops))) == list(ops)


def weights_of_four_bits_stay_packed():
    codes = np.arange(-8, 8).repeat(65)[:-1].reshape(1, -1)
    source = mlir(f"""
      func.func @main(%scale: tensor<1x33xf32>) -> tensor<1x1039xf32> {{
        %codes = gk.constant dense<{codes.tolist()}> : tensor<1x1039xi8>
        %y = gk.dequantize %codes, %scale axis 1 block 32
            : tensor<1x1039xi8>, tensor<1x33xf32> -> tensor<1x1039xf32>
        return %y : tensor<1x1039xf32>
      }}""")
    call("gk-compile", source, "-o", "out.onnx")
    assert [len(weight.raw_data) for weight in onnx.load("out.onnx").graph.initializer] == [520]
    agree(source, {"arg0": normal(1, 33)}, ["result0"])


def a_target_without_branches_runs_both():
    def branch(op):
        return onnx.helper.make_graph([node(op, ["x"], [op])], op, [], [declare(op, [3])])

    choice = node("If", ["c"], ["y"], then_branch=branch("Sin"), else_branch=branch("Cos"))
    source = save(build([choice], {"x": normal(3), "c": np.array(True)}, ["y"]))
    graph = write(source, profile({"Sin": True, "Cos": True, "Where": True}))
    assert sorted(kinds(graph)) == ["Cos", "Sin", "Where"]
    for holds in False, True:
        agree(source, {"x": normal(3), "c": np.array(holds)}, ["y"])


def a_loop_is_unrolled_for_constant_slices():
    body = onnx.helper.make_graph(
        [node("Sin", ["row"], ["wave"])], "body", [declare("row", [3])], [declare("wave", [3])]
    )
    scan = node("Scan", ["x"], ["y"], body=body, num_scan_inputs=1)
    source = save(build([scan], {"x": normal(2, 3)}, ["y"]))
    found = kinds(write(source, profile({"standard": True, "Slice": {"constant": ["starts"]}})))
    assert "Loop" not in found and found.count("Sin") == 2
    agree(source, {"x": normal(2, 3)}, ["y"])


def recurrent_layers_and_selections_stay_whole():
    nodes = [
        node("LSTM", ["x", "w", "r"], ["", "h"], hidden_size=2, direction="reverse"),
        node("TopK", ["h", "k"], ["top", "places"], largest=0),
        node("NonZero", ["places"], ["y"]),
    ]
    weights = {"w": normal(1, 8, 3), "r": normal(1, 8, 2), "k": ints(1)}
    source = save(build(nodes, {"x": normal(4, 5, 3)}, ["top", "y"], weights))
    assert kinds(write(source, "--target=onnx-13")) == ["LSTM", "TopK", "NonZero"]
    agree(source, {"x": normal(4, 5, 3)}, ["top", "y"])


def a_weight_is_stored_once_for_a_batch():
    nodes = [node("MatMul", ["x", "w"], ["y"])]
    source = save(build(nodes, {"x": normal(9, 4, 64)}, ["y"], {"w": normal(64, 64)}))
    for op, expected in ("MatMul", ["MatMul"]), ("Gemm", ["Reshape", "Gemm", "Reshape"]):
        graph = write(source, profile({op: {"constant": ["B"]}, "Reshape": True}))
        assert kinds(graph) == expected and Path("out.onnx").stat().st_size < 18000
        agree(source, {"x": normal(9, 4, 64)}, ["y"])

    write(source, "--separate-weights", "--target=onnx-13")
    assert Path("out.onnx").stat().st_size < 1000 < Path("out.onnx.data").stat().st_size
    agree(source, {"x": normal(9, 4, 64)}, ["y"])


def a_tied_weight_is_stored_once():
    nodes = [
        node("Gather", ["w", "ids"], ["x"]),
        node("Transpose", ["w"], ["turned"]),
        node("MatMul", ["x", "turned"], ["y"]),
    ]
    inputs = {"ids": ints(5, 0, 7).reshape(1, 3)}
    source = save(build(nodes, inputs, ["y"], {"w": normal(4096, 16)}))
    for product in "Gemm", "MatMul":
        write(source, profile(dict.fromkeys([product, "Gather", "Reshape", "Transpose"], True)))
        assert Path("out.onnx").stat().st_size < 1.1 * Path(source).stat().st_size
        agree(source, inputs, ["y"])


def every_output_has_its_name():
    source = mlir("""
      func.func @main(%x: tensor<2xf32> {gk.name = "a b"})
          -> (tensor<2xf32>, tensor<2xf32> {gk.name = "constant"}, tensor<2xf32>, tensor<2xf32>) {
        %ones = gk.constant dense<1.0> : tensor<2xf32>
        %y = gk.add %x, %ones : tensor<2xf32>
        return %x, %y, %y, %ones : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
      }""")
    names = ["result0", "constant", "result2", "result3"]
    assert [value.name for value in write(source, profile({"Add": True})).output] == names
    agree(source, {"a b": normal(2)}, names)


def branches_and_loops_stay():
    source = mlir("""
      func.func @main(%x: tensor<3xf32>, %count: tensor<1xi32>) -> tensor<3xf32> {
        %one = arith.constant 1 : index
        %two = arith.constant 2 : index
        %n = gk.read_size %count at 0 : tensor<1xi32>
        %sum = scf.for %i = %one to %n step %two iter_args(%a = %x) -> tensor<3xf32> {
          %isLate = arith.cmpi sgt, %i, %two : index
          %b = scf.if %isLate -> tensor<3xf32> {
            %c = gk.add %a, %x : tensor<3xf32>
            scf.yield %c : tensor<3xf32>
          } else {
            scf.yield %a : tensor<3xf32>
          }
          scf.yield %b : tensor<3xf32>
        }
        %y, %left = scf.while (%a = %sum, %i = %n)
            : (tensor<3xf32>, index) -> (tensor<3xf32>, index) {
          %b = gk.sin %a : tensor<3xf32>
          %goesOn = arith.cmpi sgt, %i, %two : index
          scf.condition(%goesOn) %b, %i : tensor<3xf32>, index
        } do {
        ^bb0(%a: tensor<3xf32>, %i: index):
          %next = arith.divsi %i, %two : index
          scf.yield %a, %next : tensor<3xf32>, index
        }
        return %y : tensor<3xf32>
      }""")
    assert kinds(write(source, "--target=onnx-16")).count("Loop") == 2
    for count in 0, 8:
        agree(source, {"arg0": normal(3), "arg1": np.array([count], np.int32)}, ["result0"])


def a_vendor_has_its_own_ops():
    Path("acme.mlir").write_text("""
      module attributes {gk.template_version = 1} {
        func.func @tanh(%x: tensor<*xf32>) -> tensor<*xf32>
            attributes {gk.expands = "com.acme.Gate", gk.ignores = ["mode"]} {
          %y = gk.tanh %x : tensor<*xf32>
          return %y : tensor<*xf32>
        }
      }""")
    source = mlir("""
      func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
        %y = gk.opaque "com.acme.Gate"(%x) with {mode = 2} : (tensor<2xf32>) -> tensor<2xf32>
        return %y : tensor<2xf32>
      }""")
    for modes, expected in ([2], ("com.acme", "Gate")), ([1], ("", "Tanh")):
        ops = {"com.acme.Gate": {"limits": {"mode": modes}}, "Tanh": True}
        (written,) = write(
            source, profile(ops, templates=["acme.mlir"], domains={"com.acme": 3})
        ).node
        assert (written.domain, written.op_type) == expected
        versions = [entry.version for entry in onnx.load("out.onnx").opset_import]
        assert versions == ([13, 3] if written.domain else [13])


def reductions_keep_their_axes_as_the_target_wants():
    x = normal(2, 3, 4)
    for op, keeps in ("ReduceMax", 0), ("ReduceMax", 1), ("ArgMax", 0):
        where = {"axis": 1} if op == "ArgMax" else {"axes": [0, 2]}
        source = save(
            build([node(op, ["x"], ["y"], keepdims=keeps, **where)], {"x": x}, ["y"], opset=13)
        )
        ops = {op: {"limits": {"keepdims": [1 - keeps]}}, "Reshape": ["f32"]}
        assert kinds(write(source, profile(ops))) == [op, "Reshape"]
        agree(source, {"x": x}, ["y"])


def a_running_sum_that_indexes_needs_no_i64():
    nodes = [node("CumSum", ["mask", "axis"], ["place"]), node("Gather", ["w", "place"], ["y"])]
    inputs, weights = {"mask": ints(1, 0, 1, 1)}, {"axis": np.array(0), "w": normal(5, 2)}
    source = save(build(nodes, inputs, ["y"], weights))
    ops = dict.fromkeys(["Add", "Concat", "Gather", "Slice"], True)
    write(source, profile(ops, types=["f32", "i32"]))
    agree(source, inputs, ["y"])


def a_mask_is_cast_to_a_type_that_the_target_has():
    nodes = [
        node("Cast", ["mask"], ["sees"], to=onnx.TensorProto.BOOL),
        node("Where", ["sees", "a", "b"], ["y"]),
    ]
    inputs = {"mask": ints(1, 0, -7, 1 << 40)}
    source = save(build(nodes, inputs, ["y"], {"a": normal(4), "b": normal(4)}))
    ops = dict.fromkeys(["Abs", "Add", "Min", "Mul", "Sub"], True)
    write(source, profile(ops, types=["f32"]))
    agree(source, inputs, ["y"])


def constant_tables_serve_a_whole_batch():
    source = mlir("""
      !x = tensor<2x1x3x4xf32>
      !table = tensor<3x2xf32>
      func.func @main(%x: !x) -> !x {
        %cos = gk.constant dense<[[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]]> : !table
        %sin = gk.constant dense<0.5> : !table
        %seen = gk.constant dense<[[true], [false], [true]]> : tensor<3x1xi1>
        %q = gk.rotary_embedding %x, %cos, %sin : !x, !table, !table -> !x
        %y = gk.attention %q, %x, %x mask(%seen : tensor<3x1xi1>) : !x, !x, !x -> !x
        return %y : !x
      }""")
    ops = dict.fromkeys(["RotaryEmbedding", "Attention"], True)
    call("gk-compile", source, profile(ops, 23), "-o", "out.onnx")
    assert kinds(onnx.load("out.onnx").graph) == list(ops)
    agree(source, {"arg0": normal(2, 1, 3, 4)}, ["result0"])


def a_recognised_mask_is_never_the_lowest_float():
    nodes = [
        node("MatMul", ["x", "keys"], ["scores"]),
        node("Add", ["scores", "mask"], ["masked"]),
        node("Softmax", ["masked"], ["weights"]),
        node("MatMul", ["weights", "x"], ["y"]),
    ]
    lowest = np.finfo(np.float32).min
    mask = np.float32([[[[lowest, lowest], [0, lowest]]]])
    inputs = {"x": normal(1, 1, 2, 4), "keys": normal(1, 1, 4, 2), "mask": mask}
    source = save(build(nodes, inputs, ["y"]))
    call("gk-compile", source, "--target=onnx-23", "-o", "out.onnx")
    graph = onnx.load("out.onnx").graph
    (attention,) = [entry for entry in graph.node if entry.op_type == "Attention"]
    (lift,) = [entry for entry in graph.node if entry.output[0] == attention.input[3]]
    (factor,) = [each for each in graph.initializer if each.name == lift.input[1]]
    assert lift.op_type == "Mul" and lowest * onnx.numpy_helper.to_array(factor) > lowest
    agree(source, inputs, ["y"])


def parts_know_which_sizes_are_equal():
    nodes = [
        node("ReduceMax", ["x"], ["column"], axes=[2]),
        node("ReduceMax", ["x"], ["row"], axes=[1]),
        node("Mul", ["column", "row"], ["y"]),
    ]
    x, y = declare("x", ["batch", 3, 4]), declare("y", ["batch", 3, 4])
    source = save(build(nodes, {"x": x}, [y], opset=13))
    write(source, profile({"Mul": True}), "--fallback")
    assert kinds(onnx.load("out.part0.onnx").graph) == ["Mul"]
    agree(source, {"x": normal(2, 3, 4)}, ["y"])


def mistakes_damage_no_file():
    source = save(build([node("Sin", ["x"], ["y"])], {"x": normal(2)}, ["y"]))
    write(source, "--target=onnx-13")
    before = Path("out.onnx").read_bytes()
    for ops, opset, message in [
        (
            {"MaxPol": True},
            13,
            "t.json: in 'ops': unknown ONNX op 'MaxPol'; did you mean 'MaxPool'?",
        ),
        ({"Conv": {"constant": ["w"]}}, 13, "unknown input 'w'; did you mean 'W'?"),
        ({"Conv": {"limits": {"stride": [1]}}}, 13, "'stride'; did you mean 'strides'?"),
        ({"Sin": True}, 6, "needs an 'opset' from 7 to"),
        ({"Sin": ["f16", "i1"], "Add": True, "Cast": False}, 13, "'Sin' on f32"),
    ]:
        error = refusal("gk-compile", source, profile(ops, opset), "-o", "out.onnx")
        assert message in error, error
    error = refusal("gk-compile", source, "--target=npu-v1", "-o", "out.onnx")
    assert "has the format 'gk', so its files end in .mlir" in error
    assert Path("out.onnx").read_bytes() == before


def a_cycle_of_forms_is_not_called_a_lack_of_them():
    source = mlir("""
      func.func @main(%x: tensor<4xi64>) -> tensor<4xi64> {
        %y = gk.cumsum %x axis 0 : tensor<4xi64>
        return %y : tensor<4xi64>
      }""")
    error = refusal("gk-compile", source, "--target=tosa", "-o", "out.mlir")
    assert "leads to no legal form" in error and "no expander" not in error, error


def other_tools_write_the_same():
    source = save(build([node("Softplus", ["x"], ["y"])], {"x": normal(2)}, ["y"]))
    call("gk-translate", "--import-onnx", source, "-o", "m.mlir")
    call("gk-opt", "m.mlir", "--gk-expand=target=webnn", "-o", "legal.mlir")
    call("gk-translate", "--export-onnx", "--target=webnn", "legal.mlir", "-o", "out.onnx")
    assert kinds(onnx.load("out.onnx").graph) == ["Softplus"]


dynamic_sizes_keep_their_names()
sizes_are_computed_once_and_not_checked()
indices_out_of_range_keep_their_meaning()
a_bound_that_is_left_out_is_limited_too()
quantising_does_not_count_on_a_cast_to_saturate()
weights_of_four_bits_stay_packed()
a_target_without_branches_runs_both()
a_loop_is_unrolled_for_constant_slices()
recurrent_layers_and_selections_stay_whole()
a_weight_is_stored_once_for_a_batch()
a_tied_weight_is_stored_once()
every_output_has_its_name()
a_vendor_has_its_own_ops()
reductions_keep_their_axes_as_the_target_wants()
a_running_sum_that_indexes_needs_no_i64()
a_mask_is_cast_to_a_type_that_the_target_has()
constant_tables_serve_a_whole_batch()
a_recognised_mask_is_never_the_lowest_float()
parts_know_which_sizes_are_equal()
mistakes_damage_no_file()
a_cycle_of_forms_is_not_called_a_lack_of_them()
other_tools_write_the_same()
branches_and_loops_stay()
