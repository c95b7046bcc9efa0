"""Outputs whose sizes only a call can tell."""

import gc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import graphkernel as gk
import numpy as np
import pytest

TWO_RAMPS = """
!list = tensor<?xi64>
func.func @main(%parts: !list) -> (!list, !list) {
  %sum = gk.reduce sum %parts axes [0] : !list -> tensor<1xi64>
  %n = gk.read_size %sum at 0 : tensor<1xi64>
  %ramp = gk.iota axis 0 sizes(%n) : !list
  return %ramp, %ramp : !list, !list
}
"""


@pytest.fixture(scope="module")
def ramps():
    return gk.compile(TWO_RAMPS)


@pytest.mark.parametrize("length", [0, 3, 100_000])
def test_each_output_has_memory_of_its_own(ramps, length):
    first, second = ramps(np.int64([length - 1, 1]))
    first += 1
    del first
    gc.collect()
    ramps(np.int64([length]))
    np.testing.assert_array_equal(second, np.arange(length), strict=True)


@pytest.mark.parametrize("length", [0, 5])
def test_tensors_give_tensors(ramps, length):
    torch = pytest.importorskip("torch")
    ramp = ramps(torch.tensor([length]))[0]
    assert torch.equal(ramp, torch.arange(length))
    assert torch.equal(ramp.resize_(length + 100)[:length], torch.arange(length))


def test_a_size_that_cannot_be(ramps):
    with pytest.raises(gk.Error, match="gk.iota.*-2"):
        ramps(np.int64([1, -3]))
    with pytest.raises(MemoryError, match=f"gk.iota.*cannot allocate.*{2**53}"):
        ramps(np.int64([2**50]))


def test_many_threads_call_one_loop():
    model = gk.compile(Path(__file__).parents[1] / "Tools/Inputs/late.mlir", entry="countdown")
    with ThreadPoolExecutor(4) as pool:
        lists = pool.map(lambda start: model(np.int64([start]))[0], range(200))
    assert [each.tolist() for each in lists] == [list(range(n, 0, -1)) for n in range(200)]
    with pytest.raises(IndexError, match="Gather"):
        model(np.int64([5001]))
