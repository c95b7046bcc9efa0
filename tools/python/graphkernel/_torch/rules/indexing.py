"""Ops that read or write at the places that a tensor names."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch

from ... import _ops as ops
from ..._graph import Size
from ..._tensor import Tensor
from .shape import cut
from .table import (
    Call,
    Combiner,
    Operand,
    Shape,
    at_least_1d,
    aten,
    flatten,
    get_dtype,
    replace,
    require,
    rule,
)


@rule(aten.embedding.default)
def embedding(
    call: Call, table: Tensor, ids: Tensor, _padding: int, _by_frequency: bool, _sparse: bool
) -> Tensor:
    # The options are for the gradient, which is another op.
    return ops.gather(table, call.check_index(ids, table.shape[0]), axis=0)


@rule(aten.one_hot.default)
def one_hot(call: Call, ids: Tensor, classes: int | Size) -> Tensor:
    column = ops.expand_dims(call.check_index(ids, classes), axis=[-1])
    return ops.compare(column, ops.iota([classes], axis=0, dtype=ids.dtype), predicate="eq")


@rule(aten.take.default)
def take(call: Call, x: Tensor, index: Tensor) -> Tensor:
    index = call.check_index(index, x.size, from_end=True)
    return ops.take(flatten(x), index, axis=0)


@rule(aten.index_select.default)
def index_select(call: Call, x: Tensor, dim: int, index: Tensor) -> Tensor:
    x = at_least_1d(x)
    picked = ops.gather(x, call.check_index(index, x.shape[dim]), axis=dim % x.ndim)
    return ops.reshape(picked, call.shape)


@rule(aten.gather.default)
def gather(call: Call, x: Tensor, dim: int, index: Tensor, _sparse_grad: bool) -> Tensor:
    if 0 in index.shape:
        return call.fill(0)  # An empty index may have any rank.
    x = at_least_1d(x)
    index = call.check_index(at_least_1d(index), x.shape[dim])
    return ops.reshape(ops.gather_elements(x, index, axis=dim), call.shape)


def update_elements(
    call: Call, x: Tensor, dim: int, index: Tensor, source: Operand, combiner: Combiner | None
) -> Tensor:
    if 0 in index.shape:
        return x
    x = at_least_1d(x)
    index = call.check_index(at_least_1d(index), x.shape[dim])
    if isinstance(source, Tensor) and source.ndim:
        # The source may be larger than the index.
        updates = ops.slice(source, starts=[0] * x.ndim, sizes=index.shape, steps=[1] * x.ndim)
    else:
        updates = ops.broadcast_to(call.cast(source, get_dtype(x)), index.shape)
    updated = ops.scatter_elements(x, index, updates, axis=dim, combiner=combiner)
    return ops.reshape(updated, call.shape)


@rule(aten.scatter.src, aten.scatter.value, aten.scatter_add.default)
def scatter(call: Call, x: Tensor, dim: int, index: Tensor, source: Operand) -> Tensor:
    combiner: Combiner | None = "sum" if call.op == aten.scatter_add.default else None
    return update_elements(call, x, dim, index, source, combiner)


# Each with the number that changes nothing.
REDUCTIONS: dict[str, tuple[Combiner, float]] = {
    "sum": ("sum", 0),
    "mean": ("sum", 0),
    "prod": ("product", 1),
    "amax": ("max", -math.inf),
    "amin": ("min", math.inf),
}


@rule(aten.scatter_reduce.two)
def scatter_reduce(
    call: Call, x: Tensor, dim: int, index: Tensor, source: Tensor, how: str, include_self: bool
) -> Tensor:
    require(how in REDUCTIONS, f"it reduces by '{how}'")
    combiner, identity = REDUCTIONS[how]
    if not include_self:
        x = update_elements(
            call, x, dim, index, identity > 0 if x.dtype == "bool" else identity, None
        )
    y = update_elements(call, x, dim, index, source, combiner)
    if how != "mean":
        return y
    counts = ops.broadcast_to(call.cast(include_self, torch.int64), call.shape)
    counts = call.cast(ops.max(update_elements(call, counts, dim, index, 1, "sum"), 1))
    return y / counts if call.dtype.is_floating_point else y // counts


@rule(aten.index_add.default, aten.index_copy.default)
@rule(aten.index_fill.int_Scalar, aten.index_fill.int_Tensor)
def update_slices(
    call: Call, x: Tensor, dim: int, index: Tensor, source: Operand, alpha: float = 1
) -> Tensor:
    x, index = at_least_1d(x), at_least_1d(index)
    # Of these ops, only index_fill counts a negative index from the end.
    fills = call.op.overloadpacket == aten.index_fill
    index = call.check_index(index, x.shape[dim], from_end=fills)
    updates = call.fill(source, replace(x.shape, dim, index.shape[0]))
    if alpha != 1:
        updates = updates * call.cast(alpha)
    order = [dim % x.ndim, *(axis for axis in range(x.ndim) if axis != dim % x.ndim)]
    x, updates = (ops.transpose(each, permutation=order) for each in (x, updates))
    combiner: Combiner | None = "sum" if call.op == aten.index_add.default else None
    x = ops.scatter_nd(x, ops.expand_dims(index, axis=[1]), updates, combiner=combiner)
    return ops.reshape(undo_transpose(x, order), call.shape)


def spread_within_planes(
    call: Call, x: Tensor, index: Tensor, rank: int, combiner: Combiner | None
) -> Tensor:
    """Zeros, but at the places within the last `rank` axes that the index names."""
    planes, area = math.prod(x.shape[:-rank]), math.prod(call.shape[-rank:])
    rows = [planes, math.prod(x.shape[-rank:])]
    index, x = call.check_index(ops.reshape(index, rows), area), ops.reshape(x, rows)
    spread = ops.scatter_elements(call.fill(0, [planes, area]), index, x, axis=1, combiner=combiner)
    return ops.reshape(spread, call.shape)


@rule(aten.max_unpool2d.default, aten.max_unpool3d.default)
def max_unpool(
    call: Call, x: Tensor, index: Tensor, sizes: Shape, _strides: Shape = (), _padding: Shape = ()
) -> Tensor:
    return spread_within_planes(call, x, index, len(sizes), None)


class Places(NamedTuple):
    """`x[indices]` as gk.gather_nd reads it, which wants the indexed axes first."""

    input_order: list[int]
    coordinates: Tensor
    result_order: list[int]


def replace_mask(index: Tensor | None) -> Sequence[Tensor | None]:
    """A mask stands for the places where it is true, with an index for each of its axes."""
    if index is None or index.dtype in ("int32", "int64"):
        return [index]
    require(index.ndim, "it is indexed by one truth value")
    places = ops.nonzero(index)
    return [flatten(cut(places, 0, axis, 1)) for axis in range(index.ndim)]


def find_places(call: Call, x: Tensor, indices: list[Tensor | None]) -> Places:
    listed = [each for index in indices for each in replace_mask(index)]
    given = {axis: index for axis, index in enumerate(listed) if index is not None}
    axes = list(given)
    columns = [
        call.cast(call.check_index(index, x.shape[axis], from_end=True), torch.int64)
        for axis, index in given.items()
    ]
    common = ops.add_n(columns).shape
    coordinates = ops.stack([ops.broadcast_to(column, common) for column in columns], axis=-1)
    others = [axis for axis in range(x.ndim) if axis not in given]
    # The indices' axes take the place of the indexed ones if those are neighbours.
    rank, before = len(common), axes[0] if axes[-1] - axes[0] == len(axes) - 1 else 0
    rest = range(rank, rank + len(others))
    return Places(axes + others, coordinates, [*rest[:before], *range(rank), *rest[before:]])


def undo_transpose(x: Tensor, order: list[int]) -> Tensor:
    return ops.transpose(x, permutation=[order.index(axis) for axis in range(x.ndim)])


@rule(aten.index.Tensor)
def index(call: Call, x: Tensor, indices: list[Tensor | None]) -> Tensor:
    places = find_places(call, x, indices)
    picked = ops.gather_nd(ops.transpose(x, permutation=places.input_order), places.coordinates)
    return ops.transpose(picked, permutation=places.result_order)


@rule(aten.index_put.default)
def index_put(
    call: Call, x: Tensor, indices: list[Tensor | None], values: Tensor, accumulate: bool
) -> Tensor:
    mask, *others = indices
    if mask is not None and mask.dtype == "bool" and not others and values.ndim == 0:
        mask = ops.reshape(mask, [*mask.shape, *[1] * (x.ndim - mask.ndim)])
        return ops.select(mask, x + values if accumulate else call.cast(values), x)
    places = find_places(call, x, indices)
    x = ops.transpose(x, permutation=places.input_order)
    shape = ops.gather_nd(x, places.coordinates).shape
    updates = call.fill(values, [shape[axis] for axis in places.result_order])
    updates = undo_transpose(updates, places.result_order)
    x = ops.scatter_nd(x, places.coordinates, updates, combiner="sum" if accumulate else None)
    return undo_transpose(x, places.input_order)
