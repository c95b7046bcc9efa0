"""torch.compile(backend="graphkernel") gives what eager PyTorch gives."""

import pytest

torch = pytest.importorskip("torch")

import graphkernel
from torch.autograd import forward_ad
from torch.nn import functional
from torch.testing import assert_close
from torch_checks import check, compile
from torch_models import BertLayer, LlamaBlock, ResidualNet


def test_llama_block_is_one_segment_of_composites(log):
    check(LlamaBlock(), torch.randn(2, 7, 64))
    assert (len(log.segments), log.left) == (1, set())
    assert {"rms_norm", "attention", "silu", "dense"} <= log.ops


def test_bert_layer(log):
    check(BertLayer().eval(), torch.tensor([[5, 99, 3, 0, 0], [1, 2, 3, 4, 5]]))
    assert (len(log.segments), log.left) == (1, set())
    assert {"layer_norm", "softmax", "gelu"} <= log.ops


def test_convolutions_on_channels_last(log):
    model = ResidualNet().eval().to(memory_format=torch.channels_last)
    check(model, torch.randn(2, 3, 9, 9).to(memory_format=torch.channels_last))
    assert not log.left
    assert {"conv", "batch_norm", "max_pool", "group_norm", "log_softmax"} <= log.ops


def test_gradient_within_no_grad(log):
    def slope(x, weight):
        return torch.func.grad(lambda x: functional.rms_norm(x, [4], weight).sin().sum())(x)

    def tangent(x, weight):
        return torch.func.jvp(lambda x: functional.linear(x, weight), (x,), (x.cos(),))

    check(slope, torch.randn(3, 4), torch.randn(4))
    check(tangent, torch.randn(3, 4), torch.randn(2, 4))


def test_forward_derivatives(log):
    def function(x, weight):
        with forward_ad.dual_level():
            dual = forward_ad.make_dual(x, torch.ones_like(x))
            y = dual + functional.rms_norm(functional.linear(dual, weight), [4])
            return forward_ad.unpack_dual(y).tangent

    check(function, torch.randn(3, 4), torch.randn(4, 4))


def test_a_lone_number_is_not_rounded_to_f16(log):
    x, compiled = torch.tensor([1e3, 0.5, 0]).half(), compile(lambda x, s: (x / s, x * (1 / s)))
    for scale in 2.0, 3.0, 65536.0, torch.tensor(65536.0):
        assert_close(compiled(x, scale), (x / scale, x * (1 / scale)))
    assert not log.left


def test_other_ops_are_left_to_pytorch(log):
    def function(x):
        values, order = (x * 2).cummax(1)
        return torch.lgamma(values.abs()) + order, (torch.fft.rfft(x) * 2).abs() + 1

    check(function, torch.randn(3, 8))
    assert log.left == {
        f"aten.{name}" for name in ("cummax.default", "lgamma.default", "mul.Tensor")
    }
    assert {"mul", "abs", "add", "dft", "complex_abs"} <= log.ops


def test_the_size_of_a_conjugate(log):
    check(torch.abs, torch.randn(3, dtype=torch.complex64).conj())
    assert "complex_abs" in log.ops


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_embedding_bags_give_pytorch_what_their_gradient_needs(log, mode):
    def function(table):
        ids, offsets = torch.tensor([1, 0, 4, 4, 2, 1]), torch.tensor([0, 2, 2])
        return (
            functional.embedding_bag(ids, table, offsets, mode=mode, padding_idx=2).square().sum()
        )

    table = torch.randn(5, 3, requires_grad=True)
    assert_close(*(torch.autograd.grad(f(table), table) for f in (compile(function), function)))
    assert "scatter" in log.ops


def test_as_strided_counts_from_the_start_of_the_callers_storage(log):
    def function(x):
        return x.as_strided((2,), (1,), 2) + 1

    compiled, x = compile(function), torch.arange(8.0)
    for part in x[:4], x[2:6]:
        assert_close(compiled(part), function(part))


def test_other_devices_are_left_to_pytorch(log):
    assert compile(lambda x: x.exp())(torch.empty(3, device="meta")).is_meta
    assert (log.segments, log.left) == ([], {"aten.exp.default"})


def test_random_numbers_are_drawn_in_order(log):
    def function(x):
        return torch.rand_like(x.exp()) - torch.rand(4) * x

    x, results = torch.randn(4), []
    for version in compile(function), function:
        torch.manual_seed(1)
        results.append(version(x))
    assert_close(*results)


def test_sizes_that_depend_on_data(log):
    check(lambda x: (x * 2)[x > 0].exp().sum() + 1, torch.randn(9))
    assert "aten.exp.default" in log.left
    assert {"mul", "add"} <= log.ops


def test_views_keep_their_strides_and_aliases(log):
    def function(x):
        y = x.t().exp()
        return (
            y,
            y[1:, ::2],
            y[0].expand(2, -1),
            x.unsqueeze(1),
            y.as_strided((2, 2), (1, 2), 1) * 2,
        )

    x = torch.randn(4, 3)
    check(function, x)
    y, part, row, view, _ = compile(function)(x)
    y.zero_()
    assert not part.any() and not row.any() and view.data_ptr() == x.data_ptr()


def test_results_are_tensors_of_their_own(log):
    x = torch.randn(3, 4, requires_grad=True)
    compiled = compile(lambda x: (x.clone(), x.t() + 1, x.t() + 1))
    results = [*compiled(x), *compiled(x)]
    assert len({tensor.data_ptr() for tensor in [x, *results]}) == 7
    results[1].mul_(2).sum().backward()
    assert_close(x.grad, torch.full((3, 4), 2.0))


def test_inputs_of_any_layout(log):
    def function(x):
        return x.softmax(0) + 1

    x, compiled = torch.randn(6, 8), compile(function)
    for view in x.t(), x[1:, ::2], x[0].expand(3, 8), x[2:]:
        assert_close(compiled(view), function(view))
    assert not log.left


def test_inputs_are_changed_in_place(log):
    def function(x, cache, place):
        x[:, 1:3] *= 2
        cache.index_copy_(0, place, x.relu_())
        return cache.sum(0)

    check(function, torch.randn(2, 4), torch.randn(5, 4), torch.tensor([3, 1]))
    assert not log.left


def test_inputs_that_overlap(log):
    def function(first, second):
        return first.add_(1) * second

    ours, theirs = torch.arange(5.0), torch.arange(5.0)
    assert_close(compile(function)(ours[:4], ours[1:]), function(theirs[:4], theirs[1:]))
    assert_close(ours, theirs)


def test_weights_change_between_calls(log):
    model, x = torch.nn.Linear(4, 3), torch.randn(2, 4)
    compiled = compile(model)
    check(model, x, compiled=compiled)
    model.weight.data.mul_(2)
    model.bias = torch.nn.Parameter(torch.randn(3))
    check(model, x, compiled=compiled)
    assert len(log.segments) == 1


def test_rank_0_and_empty_tensors(log):
    def function(scalar, empty):
        return scalar.softmax(0), empty.sum(0) + scalar, empty.exp(), empty.t() @ empty

    check(function, torch.tensor(2.0), torch.empty(0, 3))
    check(lambda: torch.arange(4) * torch.tensor([1, 2, 3, 4]))
    assert not log.left


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_narrow_floats(log, dtype):
    def function(x, weight):
        normal = functional.layer_norm(x, [16])
        return normal, x.softmax(-1), x / 1e5, (x * 0.1 == 0.05) | (x > 0.3), x @ weight, x.mean()

    check(function, torch.rand(4, 16, dtype=dtype), torch.rand(16, 3, dtype=dtype))
    assert not log.left


def test_type_promotion(log):
    def function(flags, small, half, wide):
        sums = flags + flags, flags * flags, flags + 1, flags.sum(), small + 200, small * 0.5
        return *sums, small / small, half + wide, small + wide, small > 2.5, small + half, flags > 0

    small = torch.tensor([1, 3, 200], dtype=torch.uint8)
    wide = torch.tensor(0.25, dtype=torch.float64)
    check(function, torch.tensor([True, False, True]), small, torch.rand(3).half(), wide)
    assert not log.left


def test_where_gk_and_pytorch_differ(log):
    def function(x, query, mask):
        attended = functional.scaled_dot_product_attention(query, query, query, mask)
        return x.sign(), x**0.5, attended

    x = torch.tensor([torch.nan, -torch.inf, -2, 4])
    check(function, x, torch.randn(1, 1, 2, 4), torch.tensor([[True, False], [False, False]]))
    assert not log.left


@pytest.mark.parametrize(
    ("function", "bad", "error"),
    [
        (lambda x, i: functional.embedding(i, x), -1, IndexError),
        (lambda x, i: x[i], -4, IndexError),
        (lambda x, i: x.index_put([i], x[0]), 3, IndexError),
        (lambda x, i: x.long() // i, 0, RuntimeError),
    ],
)
def test_bad_values_raise_as_in_pytorch(log, function, bad, error):
    x, compiled = torch.randn(3, 2), compile(function)
    check(function, x, torch.tensor([1, 2]), compiled=compiled)
    for version in function, compiled:
        with pytest.raises(error):
            version(x, torch.tensor([1, bad]))
    assert not log.left


def test_overloads_of_the_shape_ops_that_write(log):
    def function(x):
        outs = [torch.empty(shape) for shape in [(2, 3, 4), (3,), (3, 1), (3,), (1, 3, 1, 1)]]
        torch.expand_copy(x, (2, -1, 4), out=outs[0])
        torch.squeeze_copy(x, out=outs[1])
        torch.squeeze_copy(x, 0, out=outs[2])
        torch.squeeze_copy(x, (0, 1, 2), out=outs[3])
        torch.unsqueeze_copy(x, -1, out=outs[4])
        return outs, x.clone().squeeze_(0).unsqueeze_(1) + 1

    check(function, torch.randn(1, 3, 1))
    assert {"expand", "squeeze", "expand_dims"} <= log.ops
    assert not log.left


def test_options_reach_the_compiler(log):
    def function(x):
        return x.expand(3, 4) + 1

    check(function, torch.randn(4), compiled=compile(function, options={"target": "tile-only"}))
    with pytest.raises(graphkernel.Error, match="abacus"):
        compile(function, options={"target": "abacus"})(torch.randn(4))


def test_tensors_are_read_where_they_lie(log, monkeypatch):
    monkeypatch.delattr(graphkernel.Model, "_convert_and_call")
    image = torch.randn(2, 3, 4, 5).to(memory_format=torch.channels_last)
    unaligned = torch.frombuffer(bytearray(21), dtype=torch.float32, offset=1).fill_(2)
    compiled = compile(torch.mul)
    assert_close(compiled(image, unaligned), image * 2, check_stride=True)
    with torch.profiler.profile(acc_events=True) as profile:
        compiled(image, unaligned)
    assert not {"aten::clone", "aten::contiguous"} & {event.name for event in profile.events()}


def test_errors_name_the_users_line(log):
    def function(x, index):
        return x[index].lgamma()

    place = f"{__file__}:{function.__code__.co_firstlineno + 1}"
    with pytest.raises(IndexError) as error:
        compile(function)(torch.ones(3), torch.tensor([3]))
    assert place in str(error.value)
    assert f"'lgamma' ({place})" in log.caplog.text
