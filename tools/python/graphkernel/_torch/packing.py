"""Decides when a segment's weights are constants of its code, which the compiler then packs."""

import functools
import logging
import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import torch
from torch import fx

from .rules.table import aten
from .symbols import Values
from .watch import Watch, find_watch, get_watch, start_watch

log = logging.getLogger("graphkernel")

Code = Callable[[Values, list[torch.Tensor]], Sequence[torch.Tensor]]

PRODUCTS = {aten.linear.default, aten.addmm.default, aten.mm.default, aten.convolution.default}
# With constant operands, it becomes part of the convolution before it.
BATCH_NORM = aten._native_batch_norm_legit_no_training.default
# Fewer bytes of weights are not worth a compilation.
LEAST_BYTES = 64 << 10
# Weights that have changed must last so many calls to be packed again. Each packing doubles that.
FIRST_PATIENCE, LAST_PATIENCE = 8, 4096


class Pack:
    """Code in which some inputs are constants. It is freed as soon as one of them is stale."""

    def __init__(self, code: Code, watches: Mapping[int, Watch]) -> None:
        self.code: Code | None = code
        self.bytes = count_bytes(watches)
        self.was_used = True
        owner = weakref.ref(self)

        def free(_: object) -> None:
            if pack := owner():
                pack.code, pack.bytes = None, 0

        self.watches = [(index, weakref.ref(watch, free)) for index, watch in watches.items()]
        PACKS.add(self)

    def use(self, inputs: list[torch.Tensor]) -> Code | None:
        """The code, if these are its weights and they have not changed."""
        for index, get_expected in self.watches:
            watch = get_watch(inputs[index])
            if watch is None or watch is not get_expected():
                return None
        self.was_used = True
        return self.code


PACKS: weakref.WeakSet[Pack] = weakref.WeakSet()


class Packer:
    """Keeps two compilations at most: one with packed weights, and one that takes any."""

    def __init__(
        self,
        compile: Callable[[Mapping[int, torch.Tensor]], Code],
        nodes: Sequence[fx.Node],
        inputs: Sequence[fx.Node],
    ) -> None:
        self.compile = compile
        self.get_general_code = functools.cache(lambda: compile({}))
        factors = {
            find_source(x)
            for node in nodes
            if node.target in PRODUCTS
            for x in node.all_input_nodes
        }
        tables = {node.args[0] for node in nodes if node.target == aten.embedding.default}
        statistics = {x for node in nodes if node.target == BATCH_NORM for x in node.args[1:5]}
        fixed = {node: index for index, node in enumerate(inputs) if is_fixed_argument(node)}
        self.factors, self.tables, self.statistics = (
            [index for node, index in fixed.items() if node in group]
            for group in (factors, tables, statistics)
        )
        # The inputs that are worth packing, which only a call can tell from other tensors.
        self.weights: list[int] = []
        # Those of the weights and the tables that the packed code still takes.
        self.unpacked: list[int] = []
        self.pack: Pack | None = None
        # The watches at the last review. Until the first, all weights are trusted to last.
        self.earlier: weakref.WeakSet[Watch] | None = None
        self.patience, self.calls_to_review = FIRST_PATIENCE, 0
        # One thread compiles for all. By process, as a fork may inherit a lock that is held.
        self.locks: dict[int, threading.Lock] = {}

    def run(self, values: Values, inputs: list[torch.Tensor]) -> Sequence[torch.Tensor]:
        code = packed = self.find_packed_code(inputs)
        if code is None:
            with self.locks.setdefault(os.getpid(), threading.Lock()):
                packed = self.find_packed_code(inputs) or self.review(inputs)
                code = packed or self.get_general_code()
        # To read a weight directly would end its watch, on which other segments may rely.
        for index in self.unpacked if packed else self.tables + self.weights:
            if watch := find_watch(inputs[index]):
                inputs[index] = watch.reader
        return code(values, inputs)

    def find_packed_code(self, inputs: list[torch.Tensor]) -> Code | None:
        return pack.use(inputs) if (pack := self.pack) else None

    def review(self, inputs: list[torch.Tensor]) -> Code | None:
        """If one is due, packs the weights that have lasted since the last review, if most have."""
        self.calls_to_review -= 1
        if self.calls_to_review > 0:
            return None
        earlier, self.earlier = self.earlier, weakref.WeakSet()
        self.calls_to_review = self.patience
        factors = [index for index in self.factors if isinstance(inputs[index], torch.nn.Parameter)]
        total = sum(inputs[index].nbytes for index in factors)
        if total < LEAST_BYTES:
            return None
        self.weights = factors + self.statistics
        if self.pack and self.pack.code and self.pack.was_used:
            self.pack.was_used = False  # Another instance of the module has it.
            return None
        if total > find_budget() - sum(pack.bytes for pack in list(PACKS) if pack is not self.pack):
            if earlier is None:
                log.info("weights stay inputs: %d MB more would take too much memory", total >> 20)
            return None
        watches = {index: watch for index in self.weights if (watch := start_watch(inputs[index]))}
        self.earlier.update(watches.values())
        if earlier is not None:
            watches = {index: watch for index, watch in watches.items() if watch in earlier}
        elif count := len(self.weights) - len(watches):
            log.info("%d weights stay inputs, as something else can reach their memory", count)
        return self.repack(watches) if 2 * count_bytes(watches) >= total else None

    def repack(self, watches: Mapping[int, Watch]) -> Code:
        self.pack = None  # So that the two are never in memory together.
        code = self.compile({index: watch.reader for index, watch in watches.items()})
        self.unpacked = [index for index in self.tables + self.weights if index not in watches]
        self.pack = Pack(code, watches)
        # The first call that cannot use it starts the weights' next trial.
        self.earlier, self.calls_to_review = weakref.WeakSet(), 0
        self.patience = min(2 * self.patience, LAST_PATIENCE)
        return code


def find_source(node: fx.Node) -> fx.Node:
    """What a factor is a view or a conversion of."""
    while getattr(node.target, "is_view", False) or node.target == aten._to_copy.default:
        node = node.args[0]
    return node


def is_fixed_argument(node: fx.Node) -> bool:
    example = node.meta["val"]
    sizes = [*example.shape, *example.stride()]
    return node.op == "placeholder" and all(isinstance(size, int) for size in sizes)


def count_bytes(watches: Mapping[int, Watch]) -> int:
    return sum(watch.reader.nbytes for watch in watches.values())


@functools.cache
def find_budget() -> int:
    """The bytes of weights that the process may have packed: an eighth of its memory."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for limit in "memory.max", "memory/memory.limit_in_bytes":
        with suppress(OSError, ValueError):
            memory = min(memory, int(Path("/sys/fs/cgroup", limit).read_text()))
    return memory // 8
