"""graphkernel.compile: its sources, options, errors and reports."""

import re
from pathlib import Path

import graphkernel as gk
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
SOFTMAX = ROOT / "docs/examples/softmax.mlir"
EXPAND = """
func.func @main(%x: tensor<?x1xi32> {gk.name = "x"}) -> (tensor<?x3xi32> {gk.name = "y"}) {
  %y = gk.expand %x shape [-1, 3] : tensor<?x1xi32> -> tensor<?x3xi32>
  return %y : tensor<?x3xi32>
}
"""


def read_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


@pytest.mark.parametrize("source", [SOFTMAX, str(SOFTMAX), SOFTMAX.read_text()], ids=type)
def test_a_path_or_text(source):
    model = gk.compile(source)
    result = model(*(np.zeros(each.shape, each.dtype) for each in model.inputs))
    np.testing.assert_allclose(result, 1 / result.shape[-1], rtol=1e-6)


def test_the_signature():
    model = gk.compile(EXPAND)
    assert model.inputs == (("x", "int32", (None, 1), None),)
    assert model.outputs == (("y", "int32", (None, 3), None),)
    assert repr(model) == "<graphkernel.Model (x: int32[?, 1]) -> (y: int32[?, 3])>"


def test_the_stages_follow_the_target():
    model = gk.compile(EXPAND, target="tile-only", threads=1)
    assert "gk.expand " in model.ir()
    assert "gk.tile" in model.ir("expanded") and "gk.tile" not in gk.compile(EXPAND).ir("expanded")
    assert "gk.kernel" in model.ir("fused")
    assert "define" in model.ir("llvm")
    assert model.explain().startswith("kernel 0: ")
    assert model(np.int32([[1], [2]])).tolist() == [[1, 1, 1], [2, 2, 2]]
    with pytest.raises(gk.Error, match="unknown stage 'parsed'"):
        model.ir("parsed")


def test_a_library_of_templates(tmp_path):
    (graph,) = read_blocks("docs/templates.md", "mlir graph.mlir")
    library = tmp_path / "a, b=ü.mlir"
    library.write_text(*read_blocks("docs/templates.md", "mlir my.mlir"))
    with pytest.raises(gk.Error, match="Normalize"):
        gk.compile(graph)
    for option in library, [str(library)]:
        result = gk.compile(graph, library=option)(np.ones((4, 8), np.float16))
        np.testing.assert_allclose(result, 8**-0.5, rtol=1e-3)


def test_an_onnx_model_with_a_fixed_size(tmp_path):
    onnx = pytest.importorskip("onnx")
    x, y = (onnx.helper.make_tensor_value_info(name, 1, ["n"]) for name in ("in:0", "y"))
    graph = onnx.helper.make_graph([onnx.helper.make_node("Relu", ["in:0"], ["y"])], "g", [x], [y])
    opsets = [onnx.helper.make_opsetid("", 13)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets), str(tmp_path / "m.onnx"))
    model = gk.compile(tmp_path / "m.onnx", dim={"n": 2})
    assert model.outputs[0].shape == (2,)
    assert model(**{"in:0": np.float32([-1, 3])}).tolist() == [0, 3]


def save_sum_with_weights(path, weights, **storage):
    """y = x + w, where w is an input that has an initializer."""
    onnx = pytest.importorskip("onnx")
    helper = pytest.importorskip("onnx.numpy_helper")
    w, x, y = (onnx.helper.make_tensor_value_info(name, 1, weights.shape) for name in "wxy")
    add = onnx.helper.make_node("Add", ["x", "w"], ["y"])
    graph = onnx.helper.make_graph([add], "g", [w, x], [y], [helper.from_array(weights, "w")])
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)])
    onnx.save(model, str(path), **storage)
    return path


def test_an_onnx_initializer_is_overridden(tmp_path):
    path = save_sum_with_weights(tmp_path / "m.onnx", np.float32([1, 2]))
    x = np.float32([10, 20])
    assert gk.compile(path)(x).tolist() == [11, 22]
    assert gk.compile(path, override="w")(x, w=x).tolist() == [20, 40]
    with pytest.raises(gk.Error, match="cannot override 'x'"):
        gk.compile(path, override=["x"])


@pytest.mark.parametrize("is_external", [False, True])
def test_an_onnx_model_does_not_change_with_its_files(tmp_path, is_external):
    w = np.arange(1 << 16, dtype=np.float32)
    storage = {"save_as_external_data": is_external, "location": "w.bin"}
    model = gk.compile(save_sum_with_weights(tmp_path / "m.onnx", w, **storage))
    assert (tmp_path / "w.bin").exists() == is_external
    for contents in bytes(w.nbytes), b"":
        for file in tmp_path.iterdir():
            file.write_bytes(contents)
        np.testing.assert_array_equal(model(w), 2 * w)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("absent.mlir", {}, "absent.mlir: error: cannot read"),
        ("absent\udcff.mlir", {}, "cannot read"),
        ("model.txt", {}, "unknown format"),
        (EXPAND.replace("-1, 3", "-1, 4"), {}, r"<text>.mlir:3:8: error: 'gk.expand' op"),
        (EXPAND, {"target": "abacus"}, "abacus"),
        (EXPAND, {"entry": "other"}, "there is no function 'other'"),
        (EXPAND, {"threads": 0}, "needs a value from 1 to 1024"),
        (EXPAND, {"cpu": "abacus"}, "abacus"),
    ],
)
def test_errors_carry_the_diagnostic(source, options, message):
    with pytest.raises(gk.Error, match=message):
        gk.compile(source, **options)


def test_an_unknown_option():
    with pytest.raises(TypeError, match="unknown option 'thread': expected target"):
        gk.compile(EXPAND, thread=1)


def test_the_readme(run_python):
    (example,) = read_blocks("README.md", "python")
    assert len(example.splitlines()) == 5
    printed = run_python(
        example + "print(attend.compile(np.ones((1, 2, 4)), np.zeros((1, 4))).explain())"
    )
    assert printed.count("0.25") == 8 and printed.count("kernel ") == 1


def test_getting_started(run_python):
    pytest.importorskip("onnx")
    (make,) = read_blocks("docs/getting-started.md", "python make_model.py")
    (classify,) = read_blocks("docs/getting-started.md", "python classify.py")
    assert run_python(make + classify) == "0\n"


def test_the_manual(run_python, tmp_path):
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    examples = [*read_blocks("docs/python.md", "python"), *read_blocks("docs/tracing.md", "python")]
    assert "gk.kernel" in run_python("".join(examples))


def test_the_manual_on_pytorch(run_python):
    pytest.importorskip("torch")
    examples = read_blocks("docs/pytorch.md", "python")
    check = "x = torch.randn(10, 2, 64); torch.testing.assert_close(exported(x), layer(x))"
    assert "[10, 2, 64]" in run_python("import graphkernel as gk\n" + "".join(examples) + check)
