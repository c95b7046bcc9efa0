"""Parts the drawing of random numbers, which PyTorch does, from the arithmetic on them."""

from typing import Any

import torch
from torch import fx

from .layout import Layout
from .rules.table import aten

# Each reads only the layout and the type of its first argument.
MOULDED = {
    *(aten.bernoulli.p, aten.rand_like.default, aten.randn_like.default),
    *(aten.randint_like.default, aten.randint_like.low_dtype),
    *(aten.uniform.default, aten.normal_functional.default, aten.exponential.default),
}


def find_mould(node: fx.Node) -> fx.Node | None:
    return node.args[0] if node.target in MOULDED else None


def dropout(x: torch.Tensor, p: float, train: bool | None) -> Any:
    """As eager PyTorch computes it, with the mask drawn in the order of `x` in memory."""
    layout = Layout(x)
    is_usual = x.is_cpu and x.is_floating_point() and isinstance(p, float) and 0 < p < 1
    if train is False or not is_usual or not layout.is_dense:
        return NotImplemented
    drawn = aten.bernoulli.p(torch.empty_like(x.permute(layout.order), dtype=torch.bool), 1 - p)
    mask = drawn.permute([layout.order.index(axis) for axis in range(x.ndim)])
    return x * (mask.to(x.dtype) * (1 / (1 - p))), mask
