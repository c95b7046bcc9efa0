"""Training through torch.compile gives eager PyTorch's gradients and random numbers."""

import copy

import pytest

torch = pytest.importorskip("torch")

from torch import nn
from torch.nn import functional
from torch.testing import assert_close
from torch_checks import compile
from torch_models import LlamaBlock, ResidualNet


def make_encoder():
    return nn.TransformerEncoderLayer(16, 2, 32, dropout=0.2, batch_first=True)


def make_net():
    return nn.Sequential(nn.Dropout2d(0.2), ResidualNet(), nn.Dropout(0.3))


@pytest.mark.parametrize(
    ("make", "shapes"),
    [
        (make_encoder, [(2, 5, 16), (3, 7, 16), (4, 6, 16)]),
        (make_net, [(4, 3, 6, 6), (2, 3, 9, 8), (3, 3, 7, 12)]),
    ],
    ids=["encoder", "net"],
)
def test_a_step_compiles_whole(log, make, shapes):
    # In f64, where the order of a sum cannot hide a fault or fake one.
    ours = make().double()
    theirs, compiled = copy.deepcopy(ours), compile(ours)
    for seed, shape in enumerate(shapes):
        x, losses = torch.randn(shape, dtype=torch.float64), []
        for model in compiled, theirs:
            torch.manual_seed(seed)
            losses.append(model(x).sin().mean())
            losses[-1].backward()
        assert_close(*losses)
        assert_close(ours.state_dict(), theirs.state_dict())
        assert_close(*([p.grad for p in model.parameters()] for model in (ours, theirs)))
    # A forward and a backward graph, for the first shape and then for all others.
    assert len(log.segments) == 2 * len(shapes[:2])
    assert log.left <= {"aten.bernoulli.p"}


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_attention_without_dropout(log, dtype):
    ours, x = LlamaBlock().to(dtype), torch.randn(2, 5, 64, dtype=dtype)
    theirs = copy.deepcopy(ours)
    for model in compile(ours), theirs:
        model(x).square().mean().backward()
    assert_close(*([p.grad for p in model.parameters()] for model in (ours, theirs)))
    assert bool(log.left) == (dtype == torch.float64)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_random_numbers_are_drawn_ahead_of_one_segment(log, dtype):
    def function(x):
        y = functional.dropout(x.neg(), 0.3)
        return functional.dropout(y.transpose(0, 2), 0.6), y, torch.rand_like(y.mT) * 2

    x, results = torch.randn(3, 4, 5, dtype=dtype), []
    for version in compile(function), function:
        torch.manual_seed(1)
        results.append([*version(x), torch.rand(1)])
    assert_close(*results, rtol=0, atol=0, check_stride=True)
    assert len(log.segments) == 1


@pytest.mark.parametrize("is_causal", [False, True])
def test_attention_with_shared_and_hidden_keys(log, is_causal):
    def function(query, key, value):
        options = {"is_causal": True} if is_causal else {"attn_mask": mask}
        return functional.scaled_dot_product_attention(
            query, key, value, enable_gqa=True, **options
        )

    mask = torch.ones(3, 5, dtype=torch.bool).tril(-1)
    shapes = (2, 4, 3, 8), (2, 2, 5, 8), (2, 2, 5, 8)
    inputs = [torch.randn(shape, requires_grad=True) for shape in shapes]
    results = compile(function)(*inputs), function(*inputs)
    assert_close(*results, check_stride=True)
    assert_close(*(torch.autograd.grad(y.sin().sum(), inputs) for y in results))
    assert not log.left
