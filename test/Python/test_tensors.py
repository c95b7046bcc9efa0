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
