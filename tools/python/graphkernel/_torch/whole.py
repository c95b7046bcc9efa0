"""Stops PyTorch from taking some ops apart while it traces a graph for the back end."""

import functools
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch._C import DispatchKey
from torch._decomp.decompositions import upsample_compute_output_size
from torch._export.utils import _special_op_to_preserve_cia
from torch._ops import OpOverload
from torch._prims_common import suggest_memory_format
from torch.export.exported_program import _override_composite_implicit_decomp

from .margins import MARGINS
from .rules.resampling import RESAMPLING
from .rules.table import aten

# PyTorch must take these apart where it needs their gradients.
COMPOSITES = [aten.linear.default, aten.rms_norm.default, aten.scaled_dot_product_attention.default]


@contextmanager
def keep_whole(needs_gradients: bool) -> Iterator[None]:
    # In pieces, one_hot would not check its indices, and resampling would read other pixels.
    whole = [aten.one_hot.default, *([] if needs_gradients else COMPOSITES)]
    with ExitStack() as stack:
        kept = dict.fromkeys(whole, _special_op_to_preserve_cia)
        stack.enter_context(_override_composite_implicit_decomp(kept))
        stack.enter_context(replace_margins())
        for packet in RESAMPLING:
            by_list = functools.partial(resample_by_list, packet.default)
            backward = getattr(aten, f"{packet.__name__}_backward").default
            for op, kernels in (
                (packet.default, {}),
                (packet.vec, {DispatchKey.CompositeImplicitAutograd: by_list}),
                (backward, {DispatchKey.Meta: functools.partial(make_gradient, backward)}),
            ):
                stack.enter_context(replace_kernels(op, kernels))
        yield


@contextmanager
def replace_margins() -> Iterator[None]:
    with ExitStack() as stack:
        for op, decomposition in MARGINS.items():
            if DispatchKey.Autograd in op.py_kernels:
                stack.enter_context(replace_kernels(op, {DispatchKey.Autograd: decomposition}))
        yield


@contextmanager
def replace_kernels(op: OpOverload, kernels: dict[DispatchKey, Any]) -> Iterator[None]:
    """Puts these in the place of the op's decompositions."""
    saved = op.py_kernels.copy()
    for key in DispatchKey.Autograd, DispatchKey.CompositeImplicitAutograd:
        op.py_kernels.pop(key, None)
    op.py_kernels.update(kernels)
    op._dispatch_cache.clear()
    try:
        yield
    finally:
        op.py_kernels.clear()
        op.py_kernels.update(saved)
        op._dispatch_cache.clear()


# PyTorch's own kernels for the next two take no symbolic sizes.


def resample_by_list(op: OpOverload, x: torch.Tensor, sizes: Any, *options: Any) -> Any:
    *align_corners, scales = options
    sizes = upsample_compute_output_size(x.shape, sizes, scales)
    return op(x, sizes, *align_corners, *(scales or ()))


def make_gradient(op: OpOverload, dy: torch.Tensor, _sizes: Any, shape: Any, *_: Any) -> Any:
    """An example of the input's gradient, laid out as the kernel's is."""
    is_plain = dy.ndim == 5 and op != aten.upsample_trilinear3d_backward.default
    layout = torch.contiguous_format if is_plain else suggest_memory_format(dy)
    return torch.empty(shape, dtype=dy.dtype, device=dy.device, memory_format=layout)
