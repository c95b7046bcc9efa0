"""What torch.compile traces as dynamic is compiled once, for all its values."""

import pytest

torch = pytest.importorskip("torch")

from torch.nn import functional
from torch.testing import assert_close
from torch_checks import check, compile
from torch_models import LlamaBlock


def test_seventy_lengths_compile_twice(log):
    model = LlamaBlock()
    compiled = compile(model)
    for length in range(2, 72):
        check(model, torch.randn(2, length, 64), compiled=compiled)
    assert (len(log.segments), log.left) == (2, set())


def test_a_growing_cache_and_its_position(log):
    def step(cache, x, position):
        cache = torch.cat([cache, x * position], 1)
        ages = position - torch.arange(cache.shape[1])
        return cache, (cache @ x.mT + ages[:, None]).softmax(1)

    compiled, cache = compile(step), torch.randn(2, 2, 4)
    for position in range(2, 9):
        check(step, cache, torch.randn(2, 1, 4), position, compiled=compiled)
        cache = torch.randn(2, position + 1, 4)
    assert (len(log.segments), log.left) == (2, set())


def test_numbers_change_between_calls(log):
    def function(x, count, scale):
        return x[:count] * scale + count / x.shape[0], x.shape[0] * count

    compiled = compile(function)
    for size, count, scale in (5, 2, 0.5), (6, 3, 0.25), (7, 4, 1.5):
        check(function, torch.randn(size), count, scale, compiled=compiled)
    assert (len(log.segments), log.left) == (2, set())


def test_integers_of_any_sign_and_size(log):
    def function(x, n):
        return x + n, x * (n // 3), x - n % 5, x > n, x.clamp(min=n), torch.full_like(x, 2 * n)

    compiled = compile(function, dynamic=True)
    for n in 7, -7, 0, 1, -1, 2**40, -(2**61):
        check(function, torch.arange(3), n, compiled=compiled)
    assert (len(log.segments), log.left) == (1, set())


def test_an_integer_that_comes_to_be_refused(log):
    compiled, x = compile(lambda x, n: x.clamp(max=n), dynamic=True), torch.arange(4).byte()
    assert_close(compiled(x, 2), x.clamp(max=2))
    with pytest.raises(RuntimeError, match="overflow"):
        compiled(x, 300)


FUNCTIONS = {
    "decomposed": lambda x: (functional.elu(x).roll(1, 2), x.new_ones(x.shape[2]), x.split(2, 1)),
    "padded": lambda x: functional.pad(x, (-1, x.shape[3] % 4 + 1)),
    "scaled": lambda x: x * x.shape[2] ** -0.5 + 2 ** x.shape[0],
    "permuted": lambda x: (x.permute(2, 0, 3, 1) + 1, x[:, :1].mT.exp(), x[..., 1:] * 2),
    "pooled": lambda x: functional.max_pool2d(x, 3, 2, 1) + functional.avg_pool2d(x, 3, 2, 1),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_ops_on_dynamic_sizes(log, name):
    compiled = compile(FUNCTIONS[name], dynamic=True)
    # PyTorch itself traces a strided pool again for sizes of another parity.
    for shape in (2, 4, 5, 7), (3, 4, 9, 11), (6, 4, 7, 5):
        check(FUNCTIONS[name], torch.randn(shape), compiled=compiled)
    assert (len(log.segments), log.left) == (1, set())


@pytest.mark.parametrize("convolve", [functional.conv2d, functional.conv_transpose2d])
def test_gradients_of_strided_convolutions(log, convolve):
    def function(x):
        return convolve(x, weight, stride=(2, 3), padding=1).flatten().sin().mean()

    weight = torch.nn.Parameter(torch.randn(3, 3, 3, 2, dtype=torch.float64))
    compiled = compile(function, dynamic=True)
    for height, width in (7, 8), (8, 9), (9, 13):
        x = torch.randn(2, 3, height, width, dtype=torch.float64, requires_grad=True)
        assert_close(*(torch.autograd.grad(f(x), (x, weight)) for f in (compiled, function)))
    assert (len(log.segments), log.left) == (2, set())


def test_a_dynamic_stride_is_left_to_pytorch(log):
    def function(x, weight, stride):
        return functional.conv1d(x, weight, stride=stride).exp()

    compiled = compile(function, dynamic=True)
    for stride in 2, 3:
        check(function, torch.rand(2, 3, 20), torch.rand(4, 3, 5), stride, compiled=compiled)
    assert log.left == {"aten.convolution.default"}
