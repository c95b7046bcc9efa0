"""Calling a model on PyTorch's tensors."""

import graphkernel as gk
import numpy as np
import pytest

torch = pytest.importorskip("torch")

X = torch.arange(12.0).reshape(3, 4)


@gk.jit
def increment(x):
    return x + 1


@gk.jit
def increment_in_place(x):
    x += 1
    return x


LAYOUTS = {
    "plain": torch.clone,
    "column-major": lambda x: x.T.contiguous().T,
    "offset": lambda x: torch.cat([x, x])[3:],
    "unaligned": lambda x: torch.frombuffer(bytearray(49), dtype=x.dtype, offset=1)
    .view(3, 4)
    .copy_(x),
    "negated": lambda x: torch._neg_view(-x),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_read_and_written(layout):
    x = LAYOUTS[layout](X)
    assert torch.equal(increment(x), X + 1)
    assert increment_in_place(x) is x
    assert torch.equal(x, X + 1)


@pytest.mark.parametrize(
    "dtype", ["bool", "uint8", "int16", "int64", "float16", "bfloat16", "float64", "complex64"]
)
@pytest.mark.parametrize("shape", [(), (0, 3), (2, 300)])
def test_types_and_shapes(dtype, shape):
    x = torch.randint(3, shape).to(getattr(torch, dtype))
    for result in gk.jit(lambda y: (y, gk.full(shape, x)))(x):
        torch.testing.assert_close(result, x, rtol=0, atol=0, check_stride=True)


def test_a_lazy_conjugate():
    assert increment(torch.tensor([2 + 3j]).conj()).tolist() == [3 - 3j]


def test_one_tensor_among_arrays_makes_tensors():
    assert torch.equal(gk.jit(lambda x, y: x + y)(np.ones(4, np.float32), X), X + 1)


def test_no_gradient_is_lost_silently():
    weight = torch.nn.Parameter(X.clone())
    with pytest.raises(gk.Error, match="'x' requires a gradient"):
        increment(weight)
    for mode in torch.no_grad, torch.inference_mode:
        with mode():
            assert torch.equal(increment(weight), X + 1)
            assert torch.equal(increment_in_place(X.clone()), X + 1)


@pytest.mark.parametrize("layout", ["plain", "column-major"])
def test_autograd_notices_a_write(layout):
    x = LAYOUTS[layout](X)
    loss = (torch.ones(4, requires_grad=True) * x).sum()
    increment_in_place(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X.to("meta"), "'x' must be on the CPU, but is on 'meta'"),
        (X.to_sparse(), "'x' must be a dense tensor"),
        (X.to(torch.float8_e5m2), "'x' must hold float32, but holds float8_e5m2"),
        (X[0].expand(3, 4), "'x' is written in place, but is a broadcast"),
    ],
)
def test_wrong_tensors(x, message):
    with pytest.raises(gk.Error, match=message):
        increment_in_place.compile(X)(x)


def test_a_tensor_without_memory():
    with pytest.raises(gk.Error, match="no memory"):
        torch.vmap(increment.compile(X[0]))(X)


def test_strided_tensors_that_overlap():
    add, x = gk.jit(lambda x, y: x.__iadd__(y)), torch.ones(4)
    with pytest.raises(gk.Error, match="'x' overlaps 'y'"):
        add(x[::2], x[::2])
    add(x[::2], x[1::2])
    assert x.tolist() == [2, 1, 2, 1]


def test_no_tangent_is_lost_silently():
    forward = torch.autograd.forward_ad
    with forward.dual_level():
        dual = forward.make_dual(X, torch.ones_like(X))
        for call in lambda: increment(dual), lambda: gk.jit(lambda x: x + dual)(X):
            with pytest.raises(gk.Error, match="tangent"):
                call()
        assert torch.equal(increment(X), X + 1)


def test_a_captured_tensor_is_watched():
    layer = torch.nn.Linear(4, 1)
    shift = gk.jit(lambda x: x + layer.weight)
    with torch.no_grad():
        shift(X)
        layer.weight.data.mul_(2)
        assert torch.equal(shift(X), X + layer.weight)
        layer.weight = torch.nn.Parameter(X[:1])
        assert torch.equal(shift(X), X + X[0])
    with pytest.raises(gk.Error, match="would lose its gradient"):
        shift(X)


def test_pytorchs_modes_are_watched():
    function = gk.jit(lambda x: x + torch.is_grad_enabled())
    for mode, step in (torch.enable_grad, 1), (torch.no_grad, 0):
        with mode():
            assert torch.equal(function(X), X + step)


def test_random_numbers_are_drawn_in_each_call():
    for draw in torch.rand, torch.ops.aten.rand, lambda shape: X[0].clone().normal_():
        noisy = gk.jit(lambda x, draw=draw: x + draw([4]))
        assert len({float(noisy(X).sum()) for _ in range(3)}) == 3
    with pytest.raises(gk.Error, match="is a random generator"):
        gk.jit(lambda x, generator: x)(X, torch.Generator())


def test_a_subclass_with_other_operators_is_refused():
    class Doubling(torch.Tensor):
        @classmethod
        def __torch_function__(cls, function, types, args=(), kwargs=None):
            result = super().__torch_function__(function, types, args, kwargs)
            return result * 2 if function is torch.Tensor.add else result

    with pytest.raises(gk.Error, match="'x' is a Doubling"):
        increment(X.as_subclass(Doubling))


@pytest.mark.parametrize("size", [4, 1 << 18])
def test_a_result_can_be_resized(size):
    for _ in range(2):
        result = increment(torch.zeros(size)).resize_(3 * size)
        result[size:] = 2
        assert result.sum() == 5 * size
        del result


@pytest.mark.parametrize(
    "keep", [lambda y: y, lambda y: y[1:], lambda y: y.numpy(), lambda y: y.untyped_storage()]
)
def test_a_large_result_is_reused_only_once_it_is_free(keep):
    x = torch.zeros(1 << 18)
    result = increment(x)
    address, kept = result.data_ptr(), keep(result)
    del result
    second = increment(x).data_ptr()
    assert second != address and increment(x).data_ptr() == second and len(kept)
