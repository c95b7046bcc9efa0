"""Compares the back end of torch.compile with eager PyTorch."""

import copy

import torch
from torch.testing import assert_close


def compile(function, **options):
    return torch.compile(function, backend="graphkernel", fullgraph=True, **options)


def check(function, *inputs, compiled=None):
    """Compares the results with their strides, and the inputs as the call leaves them."""
    ours, theirs = copy.deepcopy(inputs), copy.deepcopy(inputs)
    compiled = compile(function) if compiled is None else compiled
    with torch.no_grad():
        results = compiled(*ours)
        assert_close(results, function(*theirs), equal_nan=True, check_stride=True)
    assert_close(ours, theirs, equal_nan=True)
