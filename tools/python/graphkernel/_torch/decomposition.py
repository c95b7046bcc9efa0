"""Runs PyTorch's own definition of an op, to learn which simpler ops it calls."""

import functools
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from torch._decomp import get_decompositions
from torch._dispatch.python import enable_python_dispatcher
from torch._ops import OpOverload
from torch._subclasses import FakeTensorMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.weak import WeakIdKeyDictionary

from .._graph import Size
from .._tensor import Tensor
from .draws import dropout
from .margins import MARGINS
from .rules import RULES
from .rules.resampling import RESAMPLING
from .rules.table import Unsupported, aten, get_dtype, require
from .sizes import SYMBOLIC

# Takes an op, its arguments by position and by name, and examples of its results and of its first
# argument.
Translate = Callable[[OpOverload, Any, Any, Any, Any], Any]

# A decomposition need not take all that its op does.
FAILURES = (RuntimeError, AssertionError, ArithmeticError, ValueError)


@functools.cache
def get_decomposition_table() -> dict[OpOverload, Callable[..., Any]]:
    more = [aten.addmm, aten.elu, aten.native_dropout]
    table = torch.export.default_decompositions().materialize() | get_decompositions(more) | MARGINS
    # Its second result is not the one that the op's gradient needs.
    del table[aten._scaled_dot_product_flash_attention_for_cpu.default]
    return table


def find_decomposition(op: OpOverload) -> Callable[..., Any] | None:
    # A traced tensor has lost its strides.
    if op.overloadpacket in RESAMPLING or "as_strided" in op.name():
        return None
    return get_decomposition_table().get(op, op.decompose if op._can_decompose() else None)


@functools.cache
def get_tracing_table() -> dict[OpOverload, Callable[..., Any]]:
    """What torch.compile takes apart as it traces, while it can still add guards on sizes."""
    table = {
        op: functools.partial(decompose_if_dynamic, decomposition)
        for op in get_decomposition_table()
        if isinstance(op, OpOverload)
        and op not in RULES
        and not op._schema.is_mutable
        and torch.Tag.nondeterministic_seeded not in op.tags
        and (decomposition := find_decomposition(op))
    }
    return table | {aten.native_dropout.default: dropout}


def decompose_if_dynamic(decomposition: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    leaves = tree_leaves((args, kwargs))
    tensors = [x for x in leaves if isinstance(x, torch.Tensor)]
    numbers = [*leaves, *(size for x in tensors for size in x.shape)]
    is_dynamic = any(isinstance(number, SYMBOLIC) for number in numbers)
    if is_dynamic and all(x.is_cpu and x.layout == torch.strided for x in tensors):
        with suppress(*FAILURES):
            return decomposition(*args, **kwargs)
    return NotImplemented


class Tracer(TorchDispatchMode):
    """Translates each op that is called on its fake tensors."""

    def __init__(self, translate: Translate) -> None:
        super().__init__()
        self.translate = translate
        self.values = WeakIdKeyDictionary()

    def make_fake(self, x: Tensor) -> torch.Tensor:
        fake = torch.empty(x.shape, dtype=get_dtype(x), device="cpu")
        self.values[fake] = x
        return fake

    def get_value(self, fake: torch.Tensor) -> Tensor:
        require(fake in self.values, "its decomposition has a constant")
        return self.values[fake]

    def __torch_dispatch__(
        self, op: OpOverload, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        example = op(*args, **(kwargs or {}))
        if op != torch.ops.prim.device.default:
            ours, named = tree_map_only(torch.Tensor, self.get_value, (args, kwargs or {}))
            results = self.translate(op, ours, named, example, args[0] if args else None)
            pairs = zip(tree_leaves(example), tree_leaves(results))
            self.values.update((fake, x) for fake, x in pairs if fake is not None)
        return example


def trace(function: Callable[..., Any], args: Any, kwargs: Any, translate: Translate) -> Any:
    """Calls a function of PyTorch's tensors on ours."""
    leaves = tree_leaves((args, kwargs))
    sizes = [size for x in leaves for size in (x.shape if isinstance(x, Tensor) else [x])]
    require(not any(isinstance(size, Size) for size in sizes), "its sizes are dynamic")
    tracer = Tracer(translate)
    with FakeTensorMode(), enable_python_dispatcher():
        args, kwargs = tree_map_only(Tensor, tracer.make_fake, (args, kwargs))
        try:
            with tracer:
                results = function(*args, **kwargs)
        except FAILURES as error:
            raise Unsupported(f"its decomposition fails: {error}") from error
    require(results is not NotImplemented, "its decomposition declines")
    return tree_map_only(torch.Tensor, tracer.get_value, results)
