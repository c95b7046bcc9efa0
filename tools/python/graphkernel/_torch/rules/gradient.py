"""The gradients of convolution and pooling."""

from typing import Any

from ... import _ops as ops
from ..._tensor import Tensor
from .indexing import spread_within_planes
from .layer import as_batch, count_spatial_axes, describe_average, for_each_axis
from .table import Call, Shape, aten, rule


@rule(aten.convolution_backward.default)
def convolution_backward(
    call: Call, dy: Tensor, x: Tensor, weight: Tensor, _bias_shape: Shape, *options: Any
) -> list[Tensor]:
    strides, padding, dilations, transposed, output_padding, groups, _wanted = options
    lists = for_each_axis(x.ndim - 2, strides=strides, dilations=dilations, low=padding)
    # A transposed convolution runs from the windows' positions to the image.
    positions, image = (x, dy) if transposed else (dy, x)
    window, padded = weight.shape[2:], {**lists, "high": lists["low"], "groups": groups}
    if transposed:
        added = for_each_axis(x.ndim - 2, high=output_padding)["high"]
        # An output padding of a whole stride would make room for one more window.
        unread = [n - n % stride for n, stride in zip(added, lists["strides"])]
        padded["high"] = [max(low - n, 0) for low, n in zip(lists["low"], unread)]
        cuts = [0, 0, *(max(n - low, 0) for low, n in zip(lists["low"], unread))]
        image = crop(image, [size - n if n else size for size, n in zip(image.shape, cuts)])
        dx = ops.conv(image, weight, **padded)
    else:
        # The image may go on past its last window, by less than a stride.
        axes = zip(positions.shape[2:], image.shape[2:], window, *lists.values())
        high = [
            (count - 1) * stride + (length - 1) * dilation + 1 - low - size
            if isinstance(size, int) and isinstance(count, int)
            else low - stride + 1
            for count, size, length, stride, dilation, low in axes
        ]
        dx = crop(ops.conv_transpose(dy, weight, **lists, high=high, groups=groups), x.shape)
    dweight = ops.conv_filter_grad(positions, image, window=window, **padded)
    return [dx, dweight, ops.bias_add_grad(dy, axis=1)]


def crop(x: Tensor, shape: Shape) -> Tensor:
    return ops.slice(x, starts=[0] * x.ndim, sizes=shape, steps=[1] * x.ndim)


@rule(aten.avg_pool2d_backward.default, aten.avg_pool3d_backward.default)
def average_pool_backward(call: Call, dy: Tensor, x: Tensor, *options: Any) -> Tensor:
    rank = count_spatial_axes(call)
    attributes, scale = describe_average(call, x, dy.shape, *options)
    dx = ops.average_pool_grad(scale(as_batch(dy, rank)), scale(as_batch(x, rank)), **attributes)
    return ops.reshape(dx, call.shape)


@rule(aten._adaptive_avg_pool2d_backward.default, aten._adaptive_avg_pool3d_backward.default)
def adaptive_average_pool_backward(call: Call, dy: Tensor, x: Tensor) -> Tensor:
    return ops.adaptive_average_pool_grad(dy, x.shape[-count_spatial_axes(call) :])


@rule(aten.max_pool2d_with_indices_backward.default, aten.adaptive_max_pool2d_backward.default)
@rule(aten.max_pool3d_with_indices_backward.default, aten.adaptive_max_pool3d_backward.default)
def max_pool_backward(call: Call, dy: Tensor, _x: Tensor, *options: Any) -> Tensor:
    # The indices come last, and say all that the other options do.
    return spread_within_planes(call, dy, options[-1], count_spatial_axes(call), "sum")
