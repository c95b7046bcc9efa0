"""Calling a model on NumPy arrays of every kind."""

import gc
import resource

import graphkernel as gk
import numpy as np
import pytest
from foreign import OnlyDLPack
from numpy.testing import assert_array_equal

SUBTRACT = """
!t = tensor<?x?xf32>
func.func @main(%x: !t {gk.name = "x"}, %y: !t {gk.name = "y"}) -> (!t ATTRIBUTES) {
  %z = gk.sub %x, %y : !t
  return %z : !t
}
"""
X = np.arange(12, dtype=np.float32).reshape(3, 4)
ONES = np.ones_like(X)


@pytest.fixture(scope="module")
def subtract():
    return gk.compile(SUBTRACT.replace("ATTRIBUTES", ""))


@pytest.fixture(scope="module")
def update():
    return gk.compile(SUBTRACT.replace("ATTRIBUTES", "{gk.overwrites = 0}"))


def unaligned(array):
    result = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    result[...] = array
    assert not result.flags.aligned
    return result


def read_only(array):
    result = array.copy()
    result.flags.writeable = False
    return result


LAYOUTS = {
    "plain": np.copy,
    "column-major": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "unaligned": unaligned,
    "byte-swapped": lambda x: x.astype(x.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", [*LAYOUTS.values(), read_only, OnlyDLPack])
def test_any_layout_is_read(subtract, layout):
    assert_array_equal(subtract(layout(X), ONES), X - 1)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_written(update, layout):
    x = LAYOUTS[layout](X)
    assert update(x, np.broadcast_to(np.float32(1), X.shape)) is x
    assert_array_equal(x, X - 1)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (read_only(X), "'x' is written in place, but is read-only"),
        (np.lib.stride_tricks.as_strided(X.copy(), strides=(0, 4)), "is a broadcast"),
        (np.lib.stride_tricks.as_strided(X.copy(), strides=(4, 4)), "overlaps itself"),
        (list(X), "is a list"),
        (ONES, "overlaps 'y'"),
    ],
)
def test_a_write_that_would_be_lost_is_refused(update, x, cause):
    with pytest.raises(gk.Error, match=cause):
        update(x, ONES)
    assert (ONES == 1).all()


class CopiedForNumPy(OnlyDLPack):
    def __array__(self, *args, **kwargs):
        return self.array.copy()


class AlwaysCopied(CopiedForNumPy):
    def __dlpack__(self, **options):
        return self.array.copy().__dlpack__(**options)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.2.5", reason="DLPack is read-only")
@pytest.mark.parametrize("kind", [OnlyDLPack, CopiedForNumPy])
def test_a_strided_dlpack_object_is_written(update, kind):
    x = LAYOUTS["strided"](X)
    update(kind(x), ONES)
    assert_array_equal(x, X - 1)


def test_a_dlpack_object_that_gives_copies_is_not_written(update):
    with pytest.raises(gk.Error, match="gives only copies"):
        update(AlwaysCopied(LAYOUTS["strided"](X)), ONES)


@pytest.mark.parametrize(
    "dtype", "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 longlong bfloat16".split()
)
def test_every_type(dtype):
    if dtype == "bfloat16":
        dtype = pytest.importorskip("ml_dtypes").bfloat16
    x = (np.arange(300) % 7).astype(dtype)
    small, large = x[:3], x
    results = gk.jit(lambda y: (y[::-1], gk.concatenate([small, y, large])))(x)
    for result, expected in zip(results, (x[::-1], np.concatenate([small, x, large]))):
        assert result.dtype == x.dtype and result.tobytes() == expected.tobytes()


def test_rank_zero_and_numbers():
    double = gk.jit(lambda x: x * 2).compile(np.int8(0))
    for value in np.int8(3), np.array(3, np.int8), 3:
        result = double(value)
        assert (result.shape, result.dtype, result) == ((), np.int8, 6)
    with pytest.raises(gk.Error, match="'x' must hold int8, but is 3.5"):
        double(3.5)
    with pytest.raises(gk.Error, match="'x' must hold int8, but is 300"):
        double(300)


def test_empty(subtract):
    assert subtract(X[:0], ONES[:0]).shape == (0, 4)


def test_names(subtract):
    assert_array_equal(subtract(y=ONES, x=X), X - 1)
    assert_array_equal(subtract(X, y=ONES), X - 1)
    for args, kwargs, message in [
        ([X], {}, "'y' is missing"),
        ([X, X, X], {}, "got 3 arguments"),
        ([X, X], {"x": X}, "'x' is given twice"),
        ([X], {"z": X}, "there is no input 'z'"),
    ]:
        with pytest.raises(TypeError, match=rf"{message}: the inputs are \(x, y\)"):
            subtract(*args, **kwargs)


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X.astype(float), "'x' must hold float32, but holds float64"),
        (X.view(np.int32), "holds int32"),
        (None, "holds object"),
        (np.ma.masked_equal(X, 3), "'x' is a masked array"),
        (X[0], r"'x' must be a tensor<\?x\?xf32>, but is a tensor<4xf32>"),
        (X[:2], "gk.sub.*2 and 3"),
    ],
)
def test_wrong_inputs(subtract, x, message):
    with pytest.raises(gk.Error, match=message):
        subtract(x, ONES)


def test_an_output_that_no_memory_holds():
    spread = gk.jit(lambda x: gk.broadcast_to(x, [2**50]))
    with pytest.raises(MemoryError):
        spread(np.float32(1))


def test_outputs_outlive_their_model_and_share_nothing():
    x = np.zeros(100_000, np.float32)
    add = gk.jit(lambda x, y: x + y)
    results = [add(x, np.float32(y))[10:] for y in range(4)]
    del results[1]
    results.append(add(x, np.float32(4)))
    del add
    gc.collect()
    assert [set(result) for result in results] == [{0}, {2}, {3}, {4}]
    assert results[0].flags.writeable


def test_large_calls_touch_no_fresh_memory(subtract):
    """So a contiguous input is not copied, and a freed output is used again."""
    x = np.ones((4096, 4096), np.float32)
    subtract(x, x)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(10):
        subtract(x, x)
    # Even in huge pages, ten fresh outputs take 320 faults.
    assert resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before < 100
