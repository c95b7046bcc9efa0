"""graphkernel.from_torch gives IR that any target expands, and that runs."""

import copy
import io
import itertools
import math
import re
import subprocess

import pytest

torch = pytest.importorskip("torch")

import graphkernel
from torch.export import Dim
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves
from torch_models import BertLayer, Function, LlamaBlock, ResidualNet

X = torch.arange(16.0)


@pytest.fixture(autouse=True)
def inference():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def translate(model, *inputs, **options):
    return graphkernel.from_torch(torch.export.export(model, inputs, **options))


def find_ops(text):
    return set(re.findall(r"= gk\.(\w+)", text))


def expand(graph, target):
    command = ["gk-opt", f"--gk-expand=target={target}"]
    return subprocess.check_output(command, input=graph.ir(), text=True)


@pytest.mark.parametrize(
    ("target", "absent"),
    [
        ("cpu", {"attention", "rms_norm", "squeeze"}),
        ("concat-only", {"broadcast_to", "tile"}),
        ("tile-only", {"broadcast_to"}),
        ("permute-squeeze", {"squeeze"}),
        ("npu-v1", {"attention"}),
        ("npu-v2", {"attention"}),
    ],
)
def test_llama_block_on_each_target(target, absent):
    model, x = LlamaBlock(), torch.randn(1, 3, 64)
    graph = translate(model, x)
    assert {"attention", "rms_norm"} <= find_ops(graph.ir())
    expanded = expand(graph, target)
    assert "matmul" in find_ops(expanded) and not absent & find_ops(expanded)
    assert_close(graphkernel.compile(expanded)(x), model(x))


def test_shape_ops_stay_composites():
    model = Function(lambda x, y: x.squeeze(0).unsqueeze(-1).expand(2, -1, 1).expand_as(y))
    inputs = torch.randn(1, 3), torch.randn(2, 3, 4)
    graph = translate(model, *inputs)
    assert find_ops(graph.ir()) == {"squeeze", "expand_dims", "expand", "expand_as"}
    assert "concat" in find_ops(expand(graph, "concat-only"))
    assert_close(graphkernel.compile(graph, target="concat-only")(*inputs), model(*inputs))


def test_weights_are_resources():
    graph = translate(torch.nn.Linear(256, 256).bfloat16(), torch.randn(2, 256).bfloat16())
    assert "dense_resource" in str(graph) and len(graph.ir(elide=True)) < 2000 < len(str(graph))


@pytest.mark.parametrize(
    ("kind", "make_input"),
    [
        (LlamaBlock, lambda batch, size: torch.randn(batch, size, 64)),
        (BertLayer, lambda batch, size: torch.randint(100, (batch, size))),
    ],
    ids=["llama", "bert"],
)
def test_dynamic_sizes(kind, make_input):
    model = kind().eval()
    sizes = [{0: Dim("batch"), 1: Dim("length", max=32)}]
    compiled = graphkernel.compile(translate(model, make_input(2, 5), dynamic_shapes=sizes))
    for x in make_input(3, 7), make_input(1, 2):
        assert_close(compiled(x), model(x))


def test_sizes_that_must_agree_are_checked():
    model, rows = Function(lambda x, y: (x + y)[1:].flip(0)), Dim("rows", min=3)
    graph = translate(model, torch.randn(4), torch.randn(4), dynamic_shapes=[{0: rows}] * 2)
    compiled, x = graphkernel.compile(graph), torch.randn(6)
    assert_close(compiled(x, x), model(x, x))
    with pytest.raises(graphkernel.Error):
        compiled(x, x[:1])


def test_ranges_and_derived_sizes_are_checked():
    model, half = Function(lambda x, y: torch.cat([x, y[1:]])), Dim("half", min=3, max=6)
    sizes = [{0: 2 * half}, {0: half + 1}]
    compiled = graphkernel.compile(translate(model, X[:8], X[:5], dynamic_shapes=sizes))
    assert_close(compiled(X[:10], X[:6]), model(X[:10], X[:6]))
    for first, second, place in (10, 9, "y.0"), (9, 5, "x.0"), (4, 3, "x.0"), (14, 8, "x.0"):
        with pytest.raises(graphkernel.Error, match=place):
            compiled(X[:first], X[:second])


GUARDS = {
    "even": lambda n, m: n % 2 == 0,
    "order": lambda n, m: n < m,
    "unequal": lambda n, m: n != 7,
    "either": lambda n, m: (n > 6) | (m > 8),
    "product": lambda n, m: n * m <= 60,
    "quotient": lambda n, m: m / n > 1.25,
    "ceiling": lambda n, m: math.ceil(n / 4) == 2,
    "largest": lambda n, m: torch.sym_max(n, m) >= 9,
    "range": lambda n, m: n > 5,
}


def check_guard(condition, change=lambda program: program, **options):
    """Only the result's branch depends on the sizes."""

    class Branch(torch.nn.Module):
        def forward(self, fixed, x, *rest, named):
            return fixed + 1 if condition(rest[0].shape[0], named["y"].shape[0]) else fixed

    sizes = {"fixed": None, "x": None, "rest": ({0: Dim.AUTO},), "named": {"y": {0: Dim.AUTO}}}
    inputs = (torch.ones(2), torch.ones(2), torch.ones(6)), {"named": {"y": torch.ones(9)}}
    program = torch.export.export(Branch(), *inputs, dynamic_shapes=sizes, **options)
    compiled, passed = graphkernel.compile(graphkernel.from_torch(change(program))), set()
    for n, m in itertools.product(range(4, 11), repeat=2):
        passed.add(holds := bool(condition(n, m)))
        if holds:
            assert_close(compiled(X[:2], X[:2], X[:n], X[:m]), X[:2] + 1)
        else:
            with pytest.raises(graphkernel.Error, match="torch.export"):
                compiled(X[:2], X[:2], X[:n], X[:m])
    assert passed == {True, False}


@pytest.mark.parametrize("name", GUARDS)
def test_guards_are_checked(name):
    check_guard(GUARDS[name])


def test_guards_of_strict_saved_and_asserting_programs():
    def reload(program):
        torch.export.save(program, file := io.BytesIO())
        return torch.export.load(io.BytesIO(file.getvalue()))

    check_guard(GUARDS["even"], reload)
    check_guard(GUARDS["order"], strict=True)
    check_guard(GUARDS["even"], prefer_deferred_runtime_asserts_over_guards=True)


def test_a_guard_that_sizes_cannot_check_is_refused():
    with pytest.raises(graphkernel.Error, match="a guard cannot be checked"):
        check_guard(lambda n, m: n * 0.7 < m)


@pytest.mark.parametrize(
    ("function", "size"), [(torch.squeeze, 1), (lambda x: x[-2], 1), (torch.amax, 0)]
)
def test_sizes_0_and_1_that_the_trace_does_not_cover(function, size):
    graph = translate(Function(lambda x: function(x) + 1), X[:4], dynamic_shapes=[{0: Dim.AUTO}])
    compiled = graphkernel.compile(graph)
    assert_close(compiled(X[:3]), function(X[:3]) + 1)
    with pytest.raises(graphkernel.Error):
        compiled(X[:size])


def test_adaptive_pooling_and_transposed_convolution_of_dynamic_sizes():
    layers = torch.nn.ConvTranspose2d(3, 2, 3, 2, 1, 1), torch.nn.AdaptiveAvgPool2d(3)
    model, sizes = torch.nn.Sequential(*layers), [{0: Dim.AUTO, 2: Dim.AUTO}]
    compiled = graphkernel.compile(translate(model, torch.ones(2, 3, 4, 5), dynamic_shapes=sizes))
    x = torch.randn(3, 3, 112, 5)
    assert_close(compiled(x), model(x))


@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
def test_interpolation_of_dynamic_sizes(mode):
    model = torch.nn.Upsample(scale_factor=2, mode=mode)
    sizes = [{0: Dim.AUTO, 2: Dim.AUTO}]
    compiled = graphkernel.compile(translate(model, torch.ones(2, 3, 4, 5), dynamic_shapes=sizes))
    x = torch.randn(3, 3, 7, 5)
    assert_close(compiled(x), model(x))


def test_sizes_divide_as_in_python():
    def function(x):
        size = x.shape[0]
        return x + -(-size // 4) + 10 * ((size - 10) // 4) + 100 * (-size % 4)

    graph = translate(Function(function), X[:6], dynamic_shapes=[{0: Dim.AUTO}])
    compiled = graphkernel.compile(graph)
    for size in 7, 8, 9, 15:
        assert_close(compiled(X[:size]), function(X[:size]))


def test_buffers_that_change_are_arguments():
    model, x = ResidualNet(), torch.randn(4, 3, 6, 6)
    buffers = copy.deepcopy(list(model.buffers()))
    *_, result = graphkernel.compile(translate(model, x))(*buffers, x)
    assert_close(result, model(x))
    assert_close(buffers, list(model.buffers()))


def test_inputs_that_change_are_overwritten():
    x = torch.ones(3)
    graph = translate(Function(lambda x, step: x.add_(step) * 2), x.clone(), 4)
    assert graphkernel.compile(graph)(x)[1].tolist() == [10] * 3 and x.tolist() == [5] * 3


def test_one_error_lists_all_that_is_lacking():
    def function(x):
        y = x.lgamma().cummax(0).values.exp().lgamma()
        return torch.nn.functional.avg_pool2d(y.long(), 1), x.to(torch.complex64)

    with pytest.raises(graphkernel.Error) as error:
        translate(Function(function), torch.randn(1, 1, 4))
    lines = str(error.value).splitlines()[1:]
    assert lines[0] == "  aten.lgamma.default, at 'lgamma' and 1 more: it has no rule"
    for line, cause in zip(lines[1:], ["aten.cummax", "integers", "complex64"], strict=True):
        assert cause in line


def test_a_module_is_refused():
    with pytest.raises(TypeError, match="torch.export.export"):
        graphkernel.from_torch(torch.nn.ReLU())


@pytest.mark.parametrize(
    ("layer", "options"),
    [
        (torch.nn.LSTM, {"num_layers": 2, "bidirectional": True}),
        (torch.nn.GRU, {"batch_first": True}),
        (torch.nn.RNN, {"bias": False}),
        (torch.nn.RNN, {"nonlinearity": "relu", "bidirectional": True}),
    ],
)
def test_recurrent_layers_stay_loops(layer, options):
    module, x = layer(3, 4, **options).requires_grad_(False), torch.randn(5, 2, 3)
    _, state = module(x)
    model = graphkernel.compile(graphkernel.from_torch(torch.export.export(module, (x, state))))
    assert "scf.for" in model.ir("expanded")
    assert_close(model(x, *tree_leaves(state)), tree_leaves(module(x, state)))
