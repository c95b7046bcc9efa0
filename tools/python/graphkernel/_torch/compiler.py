"""The back end of torch.compile."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from functorch.compile import make_boxed_func
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves

from .decomposition import get_tracing_table
from .partition import partition
from .segment import Settings
from .whole import keep_whole


def backend(
    module: fx.GraphModule,
    inputs: Sequence[Any],
    options: dict[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """`options` are the keyword arguments of graphkernel.compile, and `pack_weights`."""
    if mode:
        raise ValueError(f"the graphkernel back end has no modes, such as '{mode}': use options")
    rest: Any = dict(options or {})
    packs_weights = rest.pop("pack_weights", True)
    compile_module = aot_autograd(
        fw_compiler=functools.partial(defer, Settings(rest, packs_weights=False)),
        inference_compiler=functools.partial(defer, Settings(rest, packs_weights)),
        decompositions=get_tracing_table(),
    )
    with keep_whole(needs_gradients(module)):
        return compile_module(module, inputs)


def needs_gradients(module: fx.GraphModule) -> bool:
    """Whether any op gives a result that autograd follows, backwards or forwards."""
    parts = [part for part in module.modules() if isinstance(part, fx.GraphModule)]
    calls = [node for part in parts for node in part.graph.nodes if node.op.startswith("call_")]
    if any(getattr(node.target, "__name__", "") == "_enter_dual_level" for node in calls):
        return True
    values = tree_leaves([node.meta.get("example_value") for node in calls])
    return any(isinstance(value, torch.Tensor) and value.grad_fn for value in values)


def defer(settings: Settings, module: fx.GraphModule, _inputs: Sequence[Any]) -> Callable[..., Any]:
    """Compiles at the first call, when PyTorch has stopped tracing and the tensors are real."""
    # Threads that start together all take the first, and so share its compilations.
    partitions: list[fx.GraphModule] = []

    def run(*args: Any) -> Any:
        if forward_ad._current_level >= 0:
            return module.forward(*args)  # Only PyTorch's kernels carry tangents.
        if not partitions:
            partitions.append(partition(module, settings))
        return partitions[0].forward(*args)

    return make_boxed_func(run)
