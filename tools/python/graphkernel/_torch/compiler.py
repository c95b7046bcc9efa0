"""The back end of torch.compile."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import torch
from functorch.compile import make_boxed_func
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch.autograd import forward_ad
from torch.utils._pytree import tree_leaves

from .partition import partition
from .sizes import bind_constants
from .whole import keep_whole

log = logging.getLogger("graphkernel")

# How many sets of sizes a graph is compiled for.
MAX_VERSIONS = 64


def backend(
    module: fx.GraphModule,
    inputs: Sequence[Any],
    options: dict[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """`options` are the keyword arguments of graphkernel.compile."""
    if mode:
        raise ValueError(f"the graphkernel back end has no modes, such as '{mode}': use options")

    def compile_graph(graph: fx.GraphModule, _inputs: Sequence[Any]) -> Callable[..., Any]:
        return make_boxed_func(Versions(graph, options or {}).run)

    with keep_whole(needs_gradients(module)):
        return aot_autograd(fw_compiler=compile_graph)(module, inputs)


def needs_gradients(module: fx.GraphModule) -> bool:
    """Whether any op gives a result that autograd follows, backwards or forwards."""
    parts = [part for part in module.modules() if isinstance(part, fx.GraphModule)]
    calls = [node for part in parts for node in part.graph.nodes if node.op.startswith("call_")]
    if any(getattr(node.target, "__name__", "") == "_enter_dual_level" for node in calls):
        return True
    values = tree_leaves([node.meta.get("example_value") for node in calls])
    return any(isinstance(value, torch.Tensor) and value.grad_fn for value in values)


class Versions:
    """Compiles a graph for each set of sizes that it is called with, as fixed sizes run fastest."""

    def __init__(self, module: fx.GraphModule, options: dict[str, Any]) -> None:
        self.module, self.options = module, options
        self.versions: dict[tuple[int, ...], Callable[..., Any]] = {}
        # The argument, and if that is a tensor the axis, at which each symbolic size is found.
        places: dict[Any, tuple[torch.SymInt, int, int | None]] = {}
        for index, node in enumerate(module.graph.find_nodes(op="placeholder")):
            example = node.meta.get("val")
            is_tensor = isinstance(example, torch.Tensor)
            for axis, size in enumerate(example.shape) if is_tensor else [(None, example)]:
                if isinstance(size, torch.SymInt) and size.node.expr.free_symbols:
                    places.setdefault(size.node.expr, (size, index, axis))
        self.places = list(places.values())
        self.has_warned = False

    def run(self, *args: Any) -> Any:
        if forward_ad._current_level >= 0:
            return self.module.forward(*args)  # Only PyTorch's kernels carry tangents.
        sizes = tuple([args[i] if at is None else args[i].shape[at] for _, i, at in self.places])
        return (self.versions.get(sizes) or self.compile(sizes))(*args)

    def compile(self, sizes: tuple[int, ...]) -> Callable[..., Any]:
        if len(self.versions) >= MAX_VERSIONS:
            if not self.has_warned:
                log.warning("left to PyTorch: a graph's sizes after its first %d", MAX_VERSIONS)
                self.has_warned = True
            return self.module.forward
        evaluate = bind_constants(zip([size for size, _, _ in self.places], sizes))
        self.versions[sizes] = partition(self.module, evaluate, self.options).forward
        return self.versions[sizes]
