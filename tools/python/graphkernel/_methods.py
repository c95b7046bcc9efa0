"""Gives the operators and methods of a tensor their meanings."""

from __future__ import annotations

from typing import Any

from . import _indexing, _lengths, _numpy, _ops
from ._dtypes import DTypeLike
from ._overrides import calls, creation, registry
from ._tensor import METHODS, Tensor, View


def _astype(x: Tensor, dtype: DTypeLike, order: str, casting: str, copy: bool) -> Tensor:
    if not copy and x.dtype == dtype:
        return creation.as_order(x, order)
    result = _numpy.cast(x, dtype, casting)._clone(x._is_array)
    result._is_packed = x.copy(order)._is_packed
    return result


def _view(x: Tensor, dtype: DTypeLike) -> Tensor:
    def reinterpret(value: Tensor, dtype: DTypeLike) -> Tensor:
        if dtype is None or value.dtype == dtype:
            return value
        if value.dtype == bool:
            value = _ops.cast(value, dtype="uint8")
        return _ops.bitcast(value, dtype=dtype)

    view = View(x, lambda base: reinterpret(base, dtype), lambda _, new: reinterpret(new, x.dtype))
    return reinterpret(x, dtype)._as_view(view, x._is_packed)


def _item(x: Tensor, place: tuple[Any, ...]) -> Tensor:
    if len(place) == 1 and not isinstance(place[0], tuple):
        x = x.ravel()
    return _lengths.weaken((x[place[0] if len(place) == 1 else place]).reshape(()))


METHODS.update(
    operate=calls.operate,
    store=calls.store,
    ufunc=calls.call_ufunc,
    call=registry.call,
    dispatch=registry.dispatch,
    astype=_astype,
    view=_view,
    item=_item,
    arange=creation.arange,
    index=_indexing.index,
    assign=_indexing.update,
    dim=_ops.dim,
    stack=_numpy.stack,
    refuse=_numpy.refuse,
)
