"""No op of Core ATen is missing. Those that test_opinfo.py cannot compare are tested here."""

import pytest

torch = pytest.importorskip("torch")

import graphkernel
from graphkernel._torch.decomposition import get_decomposition_table
from graphkernel._torch.rules import RULES
from torch.nn import functional
from torch.testing import assert_close
from torch_models import Function

aten = torch.ops.aten
X = torch.tensor([[0.0, 2.0, -1.0], [3.0, 0.0, 0.5]])


def export(function, *inputs, **options):
    program = torch.export.export(Function(function), inputs, **options)
    return graphkernel.compile(graphkernel.from_torch(program))


def normalise(x):
    mean, variance = x.new_zeros(3), x.new_ones(3)
    y = aten._native_batch_norm_legit(x, None, None, mean, variance, True, 0.1, 1e-5)[0]
    return y + mean + variance


# A graph is made functional, and its sizes become numbers, before the rules see it. And PyTorch
# defines some ops by others.
INDIRECT = {
    aten._native_batch_norm_legit.default: normalise,
    aten.atan2.out: lambda x: torch.atan2(x, x - 1, out=torch.empty_like(x)),
    aten.resize_.default: lambda x: (x + 1).resize_(2, 2),
    aten.sym_is_contiguous.default: lambda x: x + aten.sym_is_contiguous(x.t()),
    aten.sym_numel.default: lambda x: x + aten.sym_numel(x),
    aten.sym_size.int: lambda x: x + aten.sym_size(x, 1),
    aten.sym_storage_offset.default: lambda x: x + aten.sym_storage_offset(x[1]),
    aten.sym_stride.int: lambda x: x + aten.sym_stride(x, 0),
    aten.adaptive_avg_pool1d.default: lambda x: aten.adaptive_avg_pool1d(x, [2]),
    aten.avg_pool1d.default: lambda x: aten.avg_pool1d(x, [2], [1]),
    aten.var.dim: lambda x: aten.var.dim(x, [1]),
}
# PyTorch's decomposition stands in for a rule.
DECOMPOSED = {
    aten.elu.default: lambda x: aten.elu(x, 2),
    aten.embedding_dense_backward.default: lambda x: aten.embedding_dense_backward(
        x, x[:, 0].long() % 3, 4, 1, True
    ),
    aten.native_dropout.default: lambda x: aten.native_dropout(x, 0.5, False)[0],
    aten.native_group_norm_backward.default: lambda x: aten.native_group_norm_backward(
        x, x + 1, x[:, :1].clone(), x[:, 1:2].clone(), x[0], 2, 3, 1, 1, [True] * 3
    ),
    aten.native_layer_norm_backward.default: lambda x: aten.native_layer_norm_backward(
        x, x + 1, [3], x[:, :1].clone(), x[:, 1:2].clone(), x[0], x[1], [True] * 3
    ),
    aten.reflection_pad1d.default: lambda x: aten.reflection_pad1d(x, [2, 1]),
    aten.reflection_pad2d.default: lambda x: aten.reflection_pad2d(x[None], [2, 1, 0, 1]),
    aten.reflection_pad3d.default: lambda x: aten.reflection_pad3d(x[None, None], [1] * 4 + [0, 0]),
    aten.replication_pad2d.default: lambda x: aten.replication_pad2d(x[None], [2, 1, 0, 3]),
    aten.replication_pad3d.default: lambda x: aten.replication_pad3d(x[None, None], [1] * 6),
    aten.select_scatter.default: lambda x: aten.select_scatter(x, x[0] * 2, 0, 1),
}


def list_core_ops():
    for name in torch._C._dispatch_get_all_op_names():
        space, _, rest = name.partition("::")
        packet, _, overload = rest.partition(".")
        if space == "aten":
            op = getattr(getattr(aten, packet), overload or "default")
            if torch.Tag.core in op.tags:
                yield op


def test_no_core_op_is_missing():
    core = set(list_core_ops())
    assert len(core) >= 192
    assert sorted(map(str, core - RULES.keys() - INDIRECT.keys() - DECOMPOSED.keys())) == []
    assert DECOMPOSED.keys() <= get_decomposition_table().keys()


@pytest.mark.parametrize("op", [*INDIRECT, *DECOMPOSED], ids=str)
def test_core_ops_without_a_rule(op):
    function = (INDIRECT | DECOMPOSED)[op]
    assert_close(export(function, X)(X), function(X))


def test_sizes_that_depend_on_data():
    def function(x):
        places = x.nonzero()
        return places, x[x > 0].exp() * places.shape[0], x.masked_select(x[0] < 1)

    compiled = export(function, X)
    for x in X, X * 0, X + 5:
        assert_close(compiled(x), function(x))


def test_numbers_that_depend_on_data():
    def function(x):
        count = (x > 0).sum().item()
        torch._check(count <= 3)
        return x.topk(count).values, x * x.max().item()

    compiled = export(function, X)
    for x in X, -X:
        assert_close(compiled(x), function(x))
    with pytest.raises(graphkernel.Error):
        compiled(X + 5)


def test_random_numbers_follow_from_a_seed():
    def function(x):
        uniform = torch.rand(5000), torch.rand_like(x)
        normal = torch.randn(5000), torch.randn_like(x)
        return torch.stack(uniform), torch.stack(normal), torch.randperm(50), functional.dropout(x)

    x = torch.ones(5000)
    compiled = export(function, x)
    results = uniform, normal, order, dropped = compiled(x, torch.tensor(1))
    assert_close(compiled(x, torch.tensor(1)), results)
    assert not any(map(torch.equal, compiled(x, torch.tensor(2)), results))
    assert uniform.min() >= 0 and uniform.max() < 1
    # Each tolerance is over four standard errors.
    assert_close(uniform.mean(1), torch.full([2], 0.5), atol=0.02, rtol=0)
    assert_close(normal.std(1), torch.ones(2), atol=0.05, rtol=0)
    assert_close(torch.cat([uniform, normal]).corrcoef(), torch.eye(4), atol=0.06, rtol=0)
    assert sorted(order.tolist()) == list(range(50)) != order.tolist()
    assert set(dropped.tolist()) == {0, 2} and abs(dropped.mean() - 1) < 0.06
