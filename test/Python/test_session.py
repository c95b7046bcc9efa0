"""ONNX Runtime's interface, and that of onnx.backend."""

import graphkernel as gk
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

onnx = pytest.importorskip("onnx")
from graphkernel import backend  # noqa: E402
from onnx import parser  # noqa: E402

X = np.arange(6, dtype=np.float32).reshape(2, 3)


def make(graph):
    return parser.parse_model('<ir_version: 8, opset_import: ["" : 17]>' + graph)


LOOKUP = make("""
    lookup (float[batch, 3] x, int64[?] at, float[1] gain) => (float[batch, 3] y, float[?, 3] rows)
    <float[1] gain = {2}> {
      y = Mul(x, gain)
      rows = Gather(x, at)
    }""")


@pytest.fixture
def compiles(monkeypatch):
    made, compile = [], gk._native.compile_outputs
    monkeypatch.setattr(gk._native, "compile_outputs", lambda *a: made.append(1) or compile(*a))
    return made


def test_what_it_declares(tmp_path):
    model = onnx.ModelProto()
    model.CopyFrom(LOOKUP)
    onnx.helper.set_model_props(model, {"labels": "é"})
    (tmp_path / "no extension").write_bytes(model.SerializeToString())
    session = gk.InferenceSession(tmp_path / "no extension", providers=["CPUExecutionProvider"])
    assert [(x.name, x.type, x.shape) for x in session.get_inputs() + session.get_outputs()] == [
        ("x", "tensor(float)", ["batch", 3]),
        ("at", "tensor(int64)", [None]),
        ("y", "tensor(float)", ["batch", 3]),
        ("rows", "tensor(float)", [None, 3]),
    ]
    assert [x.name for x in session.get_overridable_initializers()] == ["gain"]
    assert session.get_modelmeta().custom_metadata_map == {"labels": "é"}
    assert session.get_modelmeta().graph_name == "lookup"


def test_one_compilation_serves_every_size(compiles):
    session = gk.InferenceSession(LOOKUP.SerializeToString())
    for x in X, X[:1], np.tile(X, (9, 1)):
        y, rows = session.run(None, {"at": [0, -1], "x": x})
        assert_array_equal(y, 2 * x)
        assert_array_equal(rows, x[[0, -1]])
    assert len(compiles) == 1


def test_only_what_is_asked_for_is_computed():
    session = gk.InferenceSession(LOOKUP.SerializeToString())
    feeds = {"x": X, "at": np.array([7])}
    twice = session.run(["y", "y"], feeds)
    assert_array_equal(twice, [2 * X, 2 * X])
    assert not np.shares_memory(*twice)
    with pytest.raises(IndexError):
        session.run(["rows", "y"], feeds)
    rows, y = session.run(["rows", "y"], {**feeds, "at": [1], "gain": [3]})
    assert_array_equal(rows, X[1:])
    assert_array_equal(y, 3 * X)


def test_binding():
    session, y = gk.InferenceSession(LOOKUP.SerializeToString()), np.zeros_like(X)
    binding = session.io_binding()
    binding.bind_input("x", "cpu", 0, np.float32, X.shape, X.ctypes.data)
    binding.bind_cpu_input("at", np.array([1]))
    binding.bind_output("rows")
    binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
    session.run_with_iobinding(binding)
    assert_array_equal(y, 2 * X)
    assert_array_equal(binding.copy_outputs_to_cpu()[0], X[1:])
    binding.bind_output("y", "cpu", 0, np.float32, (1, 3), y.ctypes.data)
    with pytest.raises(gk.Error, match="but is bound as"):
        session.run_with_iobinding(binding)


def test_options():
    options = gk.SessionOptions()
    options.intra_op_num_threads = 1
    options.graph_optimization_level = gk.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.add_free_dimension_override_by_name("batch", 2)
    options.add_free_dimension_override_by_name("absent", 2)
    session = gk.InferenceSession(LOOKUP.SerializeToString(), options, enable_fallback=0)
    assert session.get_inputs()[0].shape == [2, 3]
    with pytest.raises(gk.Error, match="must be a tensor<2x3xf32>"):
        session.run(None, {"x": X[:1], "at": [0]})


@pytest.mark.parametrize(
    ("names", "feeds", "cause"),
    [
        (["z"], {"x": X, "at": [0]}, r"no output 'z': the outputs are \(y, rows\)"),
        (None, {"x": X}, r"the inputs \(at\) are missing"),
        (None, {"x": X, "at": [0], "z": X}, "no input 'z'"),
        (None, {"x": X.astype(float), "at": [0]}, "'x' must hold float32"),
    ],
)
def test_a_bad_call(names, feeds, cause):
    with pytest.raises(gk.Error, match=cause):
        gk.InferenceSession(LOOKUP.SerializeToString()).run(names, feeds)


def test_a_bad_model_is_refused_at_once():
    with pytest.raises(gk.Error, match="not an ONNX model"):
        gk.InferenceSession(b"\xff\xff")
    with pytest.raises(gk.Error, match="Unheard"):
        gk.InferenceSession(make("f (float[1] x) => (y) { y = Unheard(x) }").SerializeToString())


def test_inputs_that_shape_the_graph(compiles, tmp_path):
    path = tmp_path / "sum.onnx"
    onnx.save(make("f (float[2, 3] x, int64[1] axes) => (y) { y = ReduceSum(x, axes) }"), path)
    session = gk.InferenceSession(path)
    for x, axis in (X, 0), (X + 1, 0), (X, 1), (X + 2, 0):
        (y,) = session.run(None, {"x": x, "axes": [axis]})
        assert_array_equal(y, x.sum(axis, keepdims=True))
    assert len(compiles) == 2
    with pytest.raises(gk.Error, match="'axes' must hold int64"):
        session.run(None, {"x": X, "axes": np.array([0], np.int32)})
    onnx.save(LOOKUP, path)
    with pytest.raises(gk.Error, match="it has changed"):
        session.run(None, {"x": X, "axes": [-1]})


def test_the_backend():
    outputs = backend.run_model(LOOKUP, [X, np.array([1])])
    assert_array_equal(outputs["y"], 2 * X)
    assert_array_equal(outputs[1], X[1:])
    (y,) = backend.run_node(onnx.helper.make_node("Exp", ["x"], ["y"]), [X], opset_version=13)
    assert_allclose(y, np.exp(X), 1e-6)
    assert backend.supports_device("CPU") and not backend.supports_device("CUDA")
