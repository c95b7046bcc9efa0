"""Both ways in give what eager PyTorch gives, or raise where it does."""

import logging

import pytest

torch = pytest.importorskip("torch")

import graphkernel
from torch.autograd import forward_ad
from torch.nn import functional
from torch.testing import assert_close
from torch_models import Function

EXACT = {"rtol": 0, "atol": 0, "equal_nan": True}


def export(function, *inputs):
    program = torch.export.export(Function(lambda *given: function(*given)), inputs)
    return graphkernel.compile(graphkernel.from_torch(program))


def compile(function, *_, **options):
    return torch.compile(function, backend="graphkernel", fullgraph=True, **options)


@pytest.fixture(params=[export, compile])
def way(request):
    return request.param


@pytest.fixture(autouse=True)
def fresh(caplog):
    torch.compiler.reset()
    torch.manual_seed(0)
    caplog.set_level(logging.INFO, "graphkernel")


@pytest.fixture
def check(way, caplog):
    def run(function, *inputs, **tolerances):
        compiled = way(function, *inputs)
        assert_close(compiled(*inputs), function(*inputs), **tolerances)
        assert "left to PyTorch" not in caplog.text
        return compiled

    return run


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact", "linear"])
def test_interpolation(check, mode):
    def resample(x, **options):
        linear = ["linear", "bilinear", "trilinear"][x.ndim - 3]
        return functional.interpolate(x, mode=linear if mode == "linear" else mode, **options)

    def function(*images):
        results = [resample(x, scale_factor=scale) for x in images for scale in (1.2, 2.2, 0.7)]
        corners = {"align_corners": True} if mode == "linear" else {}
        return *results, resample(images[0], size=41, **corners)

    # PyTorch picks a kernel by the rank, the size and the layout.
    images = [torch.randn(1, *shape) for shape in [(1, 14), (2, 4, 30), (1, 4, 120), (1, 2, 4, 3)]]
    images.append(torch.randn(1, 4, 4, 120).to(memory_format=torch.channels_last))
    check(function, *images, **({} if mode == "linear" else EXACT))


@pytest.mark.parametrize("mode", ["nearest", "bilinear"])
def test_interpolation_of_changing_sizes_with_gradients(mode):
    def function(x):
        return functional.interpolate(x, scale_factor=1.2, mode=mode)

    compiled = compile(function, dynamic=True)
    for size in 4, 11:
        x = torch.randn(2, 3, size, 7, requires_grad=True)
        results = compiled(x), function(x)
        assert_close(*results)
        assert_close(*(torch.autograd.grad(y.square().sum(), x) for y in results))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_lone_numbers_round_as_in_pytorch(check, dtype):
    def function(x, s):
        terms = x - 0.3, 0.3 - x, x + 0.3, x + s, s - x, x.add(x.flip(0), alpha=0.3), x % 0.3
        terms += (functional.leaky_relu(x, 0.3),)
        return *terms, x * 0.3, x * s, s * x, x / 0.3, x / s, s / x, x > 0.3, x.clamp(max=0.3)

    check(function, torch.randn(256).to(dtype), torch.tensor(0.3), **EXACT)


@pytest.mark.parametrize("scale", [1e19, 3e25, 1e-25])
def test_spreads_of_extreme_values(check, scale):
    def function(x):
        return x.std(1), *torch.std_mean(x, 0, correction=0), x.var(), x.bfloat16().std()

    check(function, torch.randn(5, 40) * scale, rtol=1e-6, atol=0)


@pytest.mark.parametrize("scale", [1e19, 3e25])
def test_norms_of_huge_values(way, scale):
    x = torch.randn(5, 40) * scale
    norm = way(lambda x: x.norm(dim=1), x)(x)
    assert_close(norm, x.double().norm(dim=1).float())


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
def test_scatters_add_wide(way, dtype):
    def function(x, index, ones):
        return x.scatter_add(0, index, ones), x.index_add(0, index, ones)

    inputs = torch.zeros(2, dtype=dtype), torch.zeros(3000).long(), torch.ones(3000, dtype=dtype)
    for result in way(function, *inputs)(*inputs):
        assert_close(result, torch.tensor([3000, 0], dtype=dtype), **EXACT)


def test_floats_wrap_into_narrow_integers(check):
    x = torch.tensor([-1, -2.5, -200, 0.9, 255, 300, 3e9])
    check(lambda x: (x.byte(), x.double().byte(), x.bfloat16().byte(), x[:6].char()), x)


def margin_losses(x, labels):
    first, weight = labels[:, 0], torch.arange(3.0) + 1
    return (
        functional.multi_margin_loss(x, first, reduction="none"),
        functional.multi_margin_loss(x, first, 2, 0.5, weight),
        functional.multi_margin_loss(x[1], first[1], reduction="none"),
        functional.multi_margin_loss(x[1], first[:1], reduction="none"),
        functional.multilabel_margin_loss(x, labels, reduction="none"),
        functional.multilabel_margin_loss(x, labels, reduction="sum"),
        functional.multilabel_margin_loss(x[1], labels[1], reduction="none"),
    )


LABELS = torch.tensor([[0, -1, 0], [1, -1, 2], [2, 1, -1], [1, 1, 0]])


def test_margin_losses(check):
    x = torch.randn(4, 3)
    compiled = check(margin_losses, x, LABELS)
    x[0, :2], x[1, :2], x[2, 0] = torch.inf, -torch.inf, torch.nan
    assert_close(compiled(x, LABELS), margin_losses(x, LABELS))
    with pytest.raises(IndexError, match="size: 7 and"):
        compiled(x, LABELS.index_fill(1, torch.tensor(2), 7))


@torch.inference_mode()
def test_margin_losses_in_inference_mode():
    x, labels = torch.randn(4, 3), LABELS.clone()
    assert_close(compile(margin_losses)(x, labels), margin_losses(x, labels))


def test_gradients_of_margin_losses():
    x = torch.randn(4, 3, requires_grad=True)
    results = compile(margin_losses)(x, LABELS), margin_losses(x, LABELS)
    assert_close(*(torch.autograd.grad(sum(map(torch.sum, each)), x) for each in results))


def test_margin_losses_of_a_dynamic_batch():
    x, rows = torch.randn(4, 3), {0: torch.export.Dim.DYNAMIC}
    module = Function(lambda *given: margin_losses(*given))
    program = torch.export.export(module, (x, LABELS), dynamic_shapes=((rows, rows),))
    compiled = graphkernel.compile(graphkernel.from_torch(program))
    assert_close(compiled(x[:3], LABELS[:3]), margin_losses(x[:3], LABELS[:3]))


def test_pooling_to_size_0(check):
    x = torch.randn(2, 3, 4, 4)
    check(lambda x: tuple(functional.adaptive_avg_pool2d(x, size) for size in (0, (0, 2))), x)


X, BYTES = torch.ones(2, 4), torch.tensor([0, 100, 255], dtype=torch.uint8)
REFUSED = {
    "linear": (functional.linear, X, X.double()),
    "bias": (functional.linear, X, X, X[0, :2].half()),
    "layer_norm": (lambda x, w: functional.layer_norm(x, [4], w), X, X[0].double()),
    "group_norm": (lambda x, w: functional.group_norm(x, 2, w), X, X[0].half()),
    "batch_norm": (lambda x, w: functional.batch_norm(x, w, w), X, X[0].double()),
    "conv": (functional.conv1d, X[None], X[None].half()),
    "mm": (torch.mm, X, X.T.bfloat16()),
    "index_put": (lambda x, v: x.index_put([torch.arange(2)], v), X, X.double()),
    "clamp": (lambda x: x.clamp(-1, 300), BYTES),
    "hardtanh": (lambda x: functional.hardtanh(x, 0, 300), BYTES),
    "masked_fill": (lambda x: x.masked_fill(x > 0, 300), BYTES),
    "full_like": (lambda x: torch.full_like(x, 300), BYTES),
    "pad": (lambda x: functional.pad(x, (1, 1), value=300), BYTES),
    "alpha": (lambda x: x.add(x, alpha=300), BYTES),
    "half": (lambda x: x.masked_fill(x > 0, -1e9), X.half()),
    "single": (lambda x: x.clamp(max=1e300), X),
    "power": (lambda x: x**-1, BYTES.long()),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_pytorch_refuses(way, name):
    function, *inputs = REFUSED[name]
    with pytest.raises(RuntimeError):
        function(*inputs)
    with pytest.raises((RuntimeError, graphkernel.Error)):
        way(function, *inputs)(*inputs)


def test_mixed_types_that_pytorch_takes(check):
    check(lambda x, w: functional.layer_norm(x, [4], w), torch.randn(2, 4).bfloat16(), X[0])


def test_an_argument_that_no_rule_takes_is_refused():
    with pytest.raises(graphkernel.Error, match="its argument 'pin_memory' is not supported"):
        export(lambda x: x + torch.ops.aten.full([4], 1.0, pin_memory=True), X)


def test_a_dual_input_keeps_its_tangent():
    compiled = compile(lambda x: x.sin() * 2)
    compiled(X)
    with forward_ad.dual_level():
        tangent = forward_ad.unpack_dual(compiled(forward_ad.make_dual(X, X))).tangent
    assert_close(tangent, X.cos() * 2)


def test_a_result_can_be_resized(way):
    result = way(lambda x: x + 1, X)(X).resize_(1000)
    assert result.fill_(1).sum() == 1000


def unpool(x, i):
    return torch.ops.aten.max_unpool2d(x[None, :1, :2], i[None, None], [1, 3])


# Each takes a 3x3 tensor and two indices.
FROM_START = {
    "embedding": lambda x, i: functional.embedding(i, x),
    "index_select": lambda x, i: x.index_select(1, i),
    "gather": lambda x, i: x.gather(1, i[None]),
    "scatter": lambda x, i: x.scatter(1, i[None], 5),
    "scatter_add": lambda x, i: x.scatter_add(1, i[None], x),
    "index_add": lambda x, i: x.index_add(1, i, x[:, :2], alpha=2),
    "index_copy": lambda x, i: x.index_copy(0, i, x[:2]),
    "one_hot": lambda x, i: functional.one_hot(i, 3),
    "nll_loss": lambda x, i: functional.nll_loss(x[:2], i),
    "cross_entropy": lambda x, i: functional.cross_entropy(x[:2], i, x[0].abs()),
    "nll_loss2d": lambda x, i: functional.nll_loss(x[None, :, None, :2], i[None, None]),
    "max_unpool": unpool,
}
FROM_END = {
    "index": lambda x, i: x[:, i],
    "index_put": lambda x, i: x.index_put([i], x[0]),
    "index_fill": lambda x, i: x.index_fill(1, i, 5),
    "take": lambda x, i: x[0].take(i),
}


@pytest.mark.parametrize("name", [*FROM_START, *FROM_END])
def test_an_index_out_of_range(check, name):
    function, x = (FROM_START | FROM_END)[name], torch.randn(3, 3)
    compiled = check(function, x, torch.tensor([0, 2 if name in FROM_START else -1]))
    for bad in 3, -1 if name in FROM_START else -4:
        with pytest.raises((IndexError, RuntimeError)):
            function(x, torch.tensor([0, bad]))
        with pytest.raises(
            IndexError, match=f"aten.*index is outside the size: {bad} and 3"
        ) as error:
            compiled(x, torch.tensor([0, bad]))
        assert isinstance(error.value, graphkernel.Error)


def test_an_ignored_label_is_no_error(check):
    check(functional.cross_entropy, torch.randn(2, 3), torch.tensor([-100, 1]))


def test_a_failed_call_changes_no_input(way):
    def function(x, i):
        x += 1
        return x[i]

    x = torch.zeros(3)
    compiled = way(function, x.clone(), torch.tensor([0]))
    with pytest.raises(IndexError):
        compiled(x, torch.tensor([3]))
    assert not x.any()


def test_integer_division_by_zero(check):
    functions = torch.floor_divide, torch.remainder, torch.fmod
    functions += (lambda x, y: torch.div(x, y, rounding_mode="trunc"),)
    x = torch.tensor([7, -7])
    for function in functions:
        compiled = check(function, x, torch.tensor([2, -3]))
        with pytest.raises(RuntimeError, match="ZeroDivisionError") as error:
            compiled(x, torch.tensor([2, 0]))
        assert isinstance(error.value, graphkernel.Error)


def test_a_probability_above_1(check):
    x, target = torch.tensor([0, 0.5, 1]), torch.tensor([1, 0.25, 1])
    compiled = check(functional.binary_cross_entropy, x, target)
    for version in functional.binary_cross_entropy, compiled:
        with pytest.raises(RuntimeError, match="between 0 and 1"):
            version(x * 2, target)
