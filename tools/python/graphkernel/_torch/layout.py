"""How PyTorch lays a tensor out in memory, whatever its symbolic sizes turn out to be."""

import sympy
import torch
from torch.utils._sympy.functions import Max

from .symbols import Formula, get_formula, is_symbolic


class Layout:
    """gk's tensors are row-major, so one crosses to or from PyTorch with its axes as in memory."""

    def __init__(self, example: torch.Tensor) -> None:
        self.shape = [get_formula(size) for size in example.shape]
        self.strides = [get_formula(stride) for stride in example.stride()]
        axes = list(range(example.ndim))
        order = axes if 0 in self.shape else self.find_order()
        self.is_dense = order is not None
        self.order = order or axes
        self.is_permuted = self.order != axes

    def find_order(self) -> list[int] | None:
        """The axes from the outermost, unless the elements may overlap or have gaps."""
        rest = [axis for axis, size in enumerate(self.shape) if size != 1]
        from_innermost, step = [], 1
        while rest:
            matches = [axis for axis in rest if is_same(self.strides[axis], step)]
            if not matches:
                return None
            from_innermost.append(matches[0])
            rest.remove(matches[0])
            step *= self.shape[matches[0]]
        return [axis if size == 1 else from_innermost.pop() for axis, size in enumerate(self.shape)]

    def is_plain(self) -> bool:
        """Whether even the axes of size 1 have the strides of a new row-major tensor."""
        step = 1
        for size, stride in zip(reversed(self.shape), reversed(self.strides)):
            if not is_same(stride, step):
                return False
            step *= 1 if size == 0 else size
        return True


def is_same(stride: Formula, step: Formula) -> bool:
    """PyTorch counts an empty axis as 1 in a stride. That matters to no tensor with elements."""
    if stride == step or not is_symbolic(stride):
        return bool(stride == step)
    difference = (stride - step).replace(
        lambda part: isinstance(part, Max | sympy.Max) and len(part.args) == 2 and 1 in part.args,
        lambda part: sum(part.args) - 1,
    )
    return bool(sympy.expand(difference) == 0)
