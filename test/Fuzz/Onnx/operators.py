"""Draws odd but mostly valid arguments for ONNX's ops.

A recipe gets the first input, and gives the others and the attributes by their names in the
standard. It may give more than the opset has: the schema decides which of them a node gets, and
whether as an attribute or as an input.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = dict[str, Any]


class Unfit(Exception):
    """The op cannot take this first input."""


class Dice(random.Random):
    opset = 0

    def flag(self) -> int:
        return self.randrange(2)

    def maybe(self, value: Any) -> Any:
        return value if self.random() < 0.7 else None

    def real(self) -> Any:
        return self.maybe(self.choice([-1.5, -0.25, 0.0, 0.5, 1.0, 2.0, 3.25]))

    def positive(self) -> Any:
        return self.maybe(self.choice([0.125, 0.5, 1.0, 2.5]))

    def shape(self, rank: int) -> list[int]:
        return self.choices([0, 1, 2, 3, 4, 5, 6, 9], [1, 12, 12, 12, 12, 6, 6, 2], k=rank)

    def tensor(self, shape: Sequence[int], dtype: Any, low: int = -6, high: int = 6) -> Array:
        """Small multiples of a quarter, so that ties are common and sums are exact."""
        kind = np.dtype(dtype).kind
        low, high = (0, 1) if kind == "b" else (max(low, 0) if kind == "u" else low, high)
        steps = 4 if kind == "f" else 1
        count = int(np.prod(shape))
        values = [self.randint(low * steps, high * steps) / steps for _ in range(count)]
        return np.array(values).astype(dtype).reshape(shape)

    def beside(self, x: Array, low: int = -6, high: int = 6) -> Array:
        """A tensor that broadcasts to `x`."""
        shape = [self.choice([1, size, size]) for size in x.shape[self.randint(0, x.ndim) :]]
        return self.tensor(shape, x.dtype, low, high)

    def axis(self, rank: int) -> int:
        need(rank > 0)
        return self.randrange(-rank if self.opset >= 11 else 0, rank)

    def axes(self, rank: int) -> list[int]:
        chosen = self.sample(range(rank), self.randint(0, rank))
        return [axis - rank * self.flag() * (self.opset >= 11) for axis in chosen]

    def indices(self, shape: Sequence[int], size: int) -> Array:
        need(size > 0)
        return self.tensor(shape, np.int64, -size if self.opset >= 11 else 0, size - 1)


Recipe = Callable[[Dice, Array], Arguments]
RECIPES: dict[str, Recipe] = {}


def need(condition: object) -> None:
    if not condition:
        raise Unfit


def recipe(names: str) -> Callable[[Recipe], Recipe]:
    def register(function: Recipe) -> Recipe:
        RECIPES.update(dict.fromkeys(names.split(), function))
        return function

    return register


@recipe("""Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Cos Cosh Elu Erf Exp Expm1 Floor
    Gelu HardSigmoid HardSwish Identity IsInf IsNaN LeakyRelu Log Log1p Mish Neg Not Reciprocal Relu
    Round Selu Shrink Sigmoid Sign Sin Sinh Size Softplus Softsign Sqrt Swish Tan Tanh
    ThresholdedRelu""")
def unary(dice: Dice, x: Array) -> Arguments:
    return {
        **{name: dice.real() for name in ("alpha", "beta", "gamma", "bias")},
        **{name: dice.maybe(dice.flag()) for name in ("detect_negative", "detect_positive")},
        "lambd": dice.positive(),
        "approximate": dice.maybe(dice.choice(["none", "tanh"])),
    }


@recipe("Celu")
def celu(dice: Dice, x: Array) -> Arguments:
    return {"alpha": dice.positive()}


@recipe("""Add And BitwiseAnd BitwiseOr BitwiseXor Equal Greater GreaterOrEqual Less LessOrEqual Mul
    Or PRelu Sub Xor""")
def binary(dice: Dice, x: Array) -> Arguments:
    return dict.fromkeys(["B", "slope"], dice.beside(x))


@recipe("Div Mod")
def division(dice: Dice, x: Array) -> Arguments:
    divisor = dice.beside(x)
    return {"B": np.where(divisor == 0, x.dtype.type(3), divisor), "fmod": dice.maybe(dice.flag())}


@recipe("Pow")
def power(dice: Dice, x: Array) -> Arguments:
    return {"Y": dice.beside(x, 0, 3).astype(dice.choice([x.dtype, np.float32, np.int64]))}


@recipe("BitShift")
def shift(dice: Dice, x: Array) -> Arguments:
    counts = dice.beside(x, -2, 70) if dice.opset >= 28 else dice.beside(x, 0, 7)
    return {"Y": counts, "direction": dice.choice(["LEFT", "RIGHT"])}


@recipe("Max Mean Min Sum")
def variadic(dice: Dice, x: Array) -> Arguments:
    return {"...": [dice.beside(x) for _ in range(dice.randint(0, 3))]}


@recipe("Where")
def where(dice: Dice, x: Array) -> Arguments:
    y = dice.tensor(x.shape, dice.choice([np.float32, np.int64]))
    return {"X": dice.beside(y), "Y": dice.beside(y)}


@recipe("Clip")
def clip(dice: Dice, x: Array) -> Arguments:
    bounds = [dice.tensor([], x.dtype) for _ in range(2)]
    low, high = bounds if dice.opset >= 11 else map(float, bounds)
    return {"min": dice.maybe(low), "max": dice.maybe(high)}


@recipe("Cast CastLike")
def cast(dice: Dice, x: Array) -> Arguments:
    return {
        "to": dice.choice([1, 3, 5, 6, 7, 9, 10, 11]),
        "target_type": dice.tensor([1], dice.choice([np.float16, np.int32, np.bool_])),
        "saturate": dice.maybe(dice.flag()),
        "round_mode": dice.maybe("down"),
    }


@recipe("Dropout")
def dropout(dice: Dice, x: Array) -> Arguments:
    ratio = np.array(0.25, np.float32) if dice.opset >= 12 else 0.25
    return {"ratio": dice.maybe(ratio), "seed": dice.maybe(1)}


@recipe("""ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum ReduceSumSquare""")
def reduction(dice: Dice, x: Array) -> Arguments:
    return {
        "axes": dice.maybe(dice.axes(x.ndim)),
        "keepdims": dice.maybe(dice.flag()),
        "noop_with_empty_axes": dice.maybe(dice.flag()),
    }


@recipe("ArgMax ArgMin CumProd CumSum Hardmax LogCumSumExp LogSoftmax LpNormalization Softmax")
def along_an_axis(dice: Dice, x: Array) -> Arguments:
    flags = "keepdims", "select_last_index", "exclusive", "reverse"
    return {
        "axis": dice.axis(x.ndim),
        "p": dice.maybe(dice.choice([1, 2])),
        **{name: dice.maybe(dice.flag()) for name in flags},
    }


@recipe("TopK")
def top_k(dice: Dice, x: Array) -> Arguments:
    axis = dice.axis(x.ndim)
    k = dice.randint(0, x.shape[axis])
    return {"axis": axis, "k": k, "K": np.array([k], np.int64), "largest": dice.maybe(dice.flag())}


@recipe("Compress NonZero Unique")
def selection(dice: Dice, x: Array) -> Arguments:
    axis = dice.maybe(dice.axis(x.ndim))
    length = dice.randint(0, x.size if axis is None else x.shape[axis])
    return {
        "axis": axis,
        "condition": dice.tensor([length], bool),
        "sorted": dice.maybe(dice.flag()),
    }


@recipe("NonMaxSuppression")
def suppression(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 3 and x.shape[2] == 4 and x.dtype == np.float32)
    return {
        "scores": dice.tensor([x.shape[0], dice.randint(1, 3), x.shape[1]], x.dtype),
        "max_output_boxes_per_class": dice.tensor([1], np.int64, 0, 5),
        "iou_threshold": dice.maybe(dice.tensor([1], x.dtype, 0, 1) / 4),
        "score_threshold": dice.maybe(dice.tensor([1], x.dtype)),
        "center_point_box": dice.maybe(dice.flag()),
    }


@recipe("ReverseSequence")
def reverse_sequence(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 2)
    time = dice.flag()
    lengths = dice.tensor([x.shape[1 - time]], np.int64, 0, x.shape[time])
    return {"sequence_lens": lengths, "time_axis": time, "batch_axis": 1 - time}


@recipe("DequantizeLinear QuantizeLinear")
def quantization(dice: Dice, x: Array) -> Arguments:
    need(x.dtype in (np.float32, np.int8, np.uint8))
    axis, block = dice.axis(x.ndim), dice.choice([0, 2, 3]) if dice.opset >= 21 else 0
    shape = [x.shape[axis]] if dice.opset >= 13 and dice.flag() else []
    if block:
        shape = list(x.shape)
        shape[axis] = -(-shape[axis] // block)
    scale = dice.tensor(shape, np.float32, 1, 2)
    dtype = dice.choice([np.int8, np.uint8]) if x.dtype == np.float32 else x.dtype
    zero = dice.maybe(dice.tensor(shape, dtype))
    scaling = {"x_scale": scale, "y_scale": scale, "x_zero_point": zero, "y_zero_point": zero}
    return {"axis": axis, "block_size": block or None, **scaling}


@recipe("DFT")
def fourier(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 3 and x.shape[-1] in (1, 2) and x.size)
    inverse = dice.flag()
    return {
        "axis": dice.randrange(x.ndim - 1),
        "dft_length": dice.maybe(dice.randint(1, 9)),
        "inverse": inverse,
        "onesided": dice.flag() if x.shape[-1] == 1 and not inverse else None,
    }


@recipe("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def loss(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 2 and x.size)
    labels = dice.tensor([x.shape[0], *x.shape[2:]], np.int64, 0, x.shape[1] - 1)
    ignored = dice.maybe(dice.choice([-100, -1, 0, 1, 50]))
    if ignored is not None:
        labels.flat[-1] = ignored
    return {
        **dict.fromkeys(["target", "labels"], labels),
        **dict.fromkeys(["weight", "weights"], dice.maybe(dice.tensor(x.shape[1:2], x.dtype, 1))),
        "ignore_index": ignored,
        "reduction": dice.maybe(dice.choice(["none", "sum", "mean"])),
    }


@recipe("BatchNormalization GroupNormalization InstanceNormalization")
def channel_norm(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 3 and x.size)
    channels = x.shape[1]
    names = ["scale", "B", "bias", "mean", "var", "input_mean", "input_var"]
    return {
        **{name: dice.tensor([channels], x.dtype, 1) for name in names},
        "num_groups": dice.choice([n for n in range(1, channels + 1) if channels % n == 0]),
        "epsilon": dice.positive(),
        "momentum": dice.maybe(0.25),
        "training_mode": dice.maybe(dice.flag()),
    }


@recipe("LayerNormalization RMSNormalization")
def layer_norm(dice: Dice, x: Array) -> Arguments:
    axis = dice.axis(x.ndim)
    scale = dice.beside(np.zeros(x.shape[axis:], x.dtype))
    return {
        **dict.fromkeys(["Scale", "scale"], scale),
        "B": dice.maybe(dice.tensor(scale.shape, x.dtype)),
        "axis": axis,
        "epsilon": dice.choice([0.125, 2.0]),
        "stash_type": dice.maybe(1),
    }


@recipe("MeanVarianceNormalization")
def standardize(dice: Dice, x: Array) -> Arguments:
    # Before that, both peers round epsilon to 0 in f16.
    need(x.dtype != np.float16 or dice.opset >= 29)
    return {"axes": dice.axes(x.ndim), "epsilon": dice.positive()}


@recipe("LRN")
def response_norm(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 4)
    return {"size": dice.randint(1, 5), **{n: dice.positive() for n in ("alpha", "beta", "bias")}}


@recipe("MatMul")
def matmul(dice: Dice, x: Array) -> Arguments:
    need(x.ndim)
    batch = dice.beside(np.zeros(x.shape[:-2])).shape
    shape = dice.choice([x.shape[-1:], [*batch, x.shape[-1], *dice.shape(1)]])
    return {"B": dice.tensor(shape, x.dtype)}


@recipe("Gemm")
def gemm(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 2 or (x.ndim and dice.opset >= 29))
    flips_a, flips_b = dice.flag(), dice.flag()
    a = x.swapaxes(-1, -2) if flips_a and x.ndim > 1 else x
    b = dice.tensor([a.shape[-1], *dice.shape(1)], x.dtype)
    return {
        "B": b.T if flips_b else b,
        "C": dice.maybe(dice.beside(a @ b)),
        "transA": flips_a,
        "transB": flips_b,
        **{name: dice.real() for name in ("alpha", "beta") if x.dtype.kind == "f"},
    }


@recipe("Einsum")
def einsum(dice: Dice, x: Array) -> Arguments:
    sizes = dict(zip("abCdE", [*x.shape, *dice.shape(5)]))
    first = "".join(sizes)[: x.ndim]
    second = "".join(dice.choices(list(sizes), k=dice.randint(0, 3)))
    letters = sorted(set(first + second))
    result = "".join(dice.sample(letters, dice.randint(0, len(letters))))
    return {
        "...": [dice.tensor([sizes[letter] for letter in second], x.dtype)],
        "equation": f"{first}, {second}" + dice.choice(["", f" -> {result}"]),
    }


@recipe("AveragePool GlobalAveragePool GlobalLpPool GlobalMaxPool LpPool MaxPool")
def sliding(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 3 and x.size)
    window = [dice.randint(1, min(size, 3)) for size in x.shape[2:]]
    padding = dice.choice([None, None, "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])
    pads = [dice.randrange(size) for size in 2 * window] if padding in (None, "NOTSET") else None
    # Against the standard, both peers pad a dilated MaxPool behind for SAME_LOWER.
    widest = 1 if padding == "SAME_LOWER" else 2
    return {
        "kernel_shape": window,
        "auto_pad": padding,
        "pads": dice.maybe(pads),
        "strides": dice.maybe([dice.randint(1, 3) for _ in window]),
        "dilations": dice.maybe([dice.choice([1, 1, widest]) for _ in window]),
        "p": dice.maybe(dice.randint(1, 3)),
        **{n: dice.maybe(dice.flag()) for n in ("ceil_mode", "count_include_pad", "storage_order")},
    }


@recipe("Conv")
def convolution(dice: Dice, x: Array) -> Arguments:
    arguments = sliding(dice, x)
    groups = dice.choice([n for n in range(1, x.shape[1] + 1) if x.shape[1] % n == 0])
    filters = groups * dice.randint(1, 3)
    return {
        **arguments,
        "W": dice.tensor([filters, x.shape[1] // groups, *arguments["kernel_shape"]], x.dtype),
        "B": dice.maybe(dice.tensor([filters], x.dtype)),
        "group": groups,
        "kernel_shape": dice.maybe(arguments["kernel_shape"]),
    }


@recipe("ConvTranspose")
def transposed_convolution(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 3 and x.size)
    window, strides = ([dice.randint(1, most) for _ in x.shape[2:]] for most in (4, 3))
    padding = dice.choice([None, None, None, "VALID", "SAME_UPPER", "SAME_LOWER"])
    groups = dice.choice([1, x.shape[1]])
    filters = dice.randint(1, 3)
    return {
        "W": dice.tensor([x.shape[1], filters, *window], x.dtype),
        "B": dice.maybe(dice.tensor([filters * groups], x.dtype)),
        "group": groups,
        "auto_pad": padding,
        "pads": None if padding else [dice.randrange(size) for size in 2 * window],
        "strides": strides,
        "dilations": dice.maybe([dice.choice([1, 1, 2]) for _ in window]),
        "output_padding": dice.maybe([dice.randrange(stride) for stride in strides]),
    }


@recipe("Resize")
def resize(dice: Dice, x: Array) -> Arguments:
    need(x.ndim in (2, 4) and x.size and dice.opset >= 13)
    kept, modes = x.shape[:-2], ["half_pixel", "pytorch_half_pixel", "asymmetric", "align_corners"]
    scales = [1.0] * len(kept) + dice.choices([0.5, 0.6, 0.7, 1, 1.5, 2, 3], k=2)
    wanted = dice.choice([{"sizes": [*kept, *dice.shape(2)]}, {"scales": tuple(scales)}])
    return {
        **wanted,
        "mode": dice.choice(["nearest", "linear", "cubic"]),
        "coordinate_transformation_mode": dice.maybe(dice.choice(modes)),
        "nearest_mode": dice.maybe(dice.choice(["round_prefer_ceil", "floor", "ceil"])),
        **{name: dice.choice([None, 0, 1]) for name in ("antialias", "exclude_outside")},
    }


@recipe("GridSample")
def grid_sample(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 3 and x.size and x.dtype.kind == "f")
    prefix = "bi" * (dice.opset < 20)
    return {
        "grid": dice.tensor([len(x), *dice.shape(x.ndim - 2), x.ndim - 2], x.dtype, -2, 2),
        "mode": dice.choice([f"{prefix}linear", "nearest", f"{prefix}cubic"]),
        "padding_mode": dice.choice([None, "border", "reflection"]),
        "align_corners": dice.flag(),
    }


@recipe("RoiAlign")
def roi_align(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 4 and x.size)
    return {
        "rois": dice.tensor([3, 4], x.dtype, -9, 20),
        "batch_indices": dice.tensor([3], np.int64, 0, len(x) - 1),
        "mode": dice.choice(["avg", "max"]),
        "coordinate_transformation_mode": dice.maybe("output_half_pixel"),
        "spatial_scale": dice.positive(),
        "sampling_ratio": dice.randint(0, 2),
        **{name: dice.randint(1, 3) for name in ("output_height", "output_width")},
    }


@recipe("MaxRoiPool")
def roi_pool(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 4 and x.size)
    rois = dice.tensor([3, 5], x.dtype, -3, 9)
    rois[:, 0] = dice.choices(range(len(x)), k=3)
    bins = [dice.randint(1, 3), dice.randint(1, 7)]
    return {"rois": rois, "pooled_shape": bins, "spatial_scale": dice.positive()}


@recipe("CenterCropPad")
def center_crop_pad(dice: Dice, x: Array) -> Arguments:
    axes = dice.axes(x.ndim)
    need(axes)
    return {"shape": dice.shape(len(axes)), "axes": axes}


@recipe("Reshape")
def reshape(dice: Dice, x: Array) -> Arguments:
    shape = [*dice.sample(x.shape, x.ndim), 1][: x.ndim + dice.flag()]
    allows_zero = dice.maybe(dice.flag()) if dice.opset >= 14 else None
    if not allows_zero:
        kept = [*x.shape, None]
        shape = [0 if size == own and dice.flag() else size for size, own in zip(shape, kept)]
    if shape and dice.flag():
        shape[dice.randrange(len(shape))] = -1
    return {"shape": shape, "allowzero": allows_zero}


@recipe("Flatten Shape")
def split_shape(dice: Dice, x: Array) -> Arguments:
    return {
        "axis": dice.randint(-x.ndim if dice.opset >= 11 else 0, x.ndim),
        **{name: dice.maybe(dice.randint(-6, 6)) for name in ("start", "end")},
    }


@recipe("Squeeze")
def squeeze(dice: Dice, x: Array) -> Arguments:
    return {"axes": dice.maybe([axis for axis in dice.axes(x.ndim) if x.shape[axis] == 1] or None)}


@recipe("Unsqueeze")
def unsqueeze(dice: Dice, x: Array) -> Arguments:
    rank = x.ndim + dice.randint(1, 2)
    places = dice.sample(range(rank), rank - x.ndim)
    return {"axes": [place - rank * dice.flag() * (dice.opset >= 11) for place in places]}


@recipe("Transpose")
def transpose(dice: Dice, x: Array) -> Arguments:
    return {"perm": dice.maybe(dice.sample(range(x.ndim), x.ndim))}


@recipe("Expand Tile")
def repeat(dice: Dice, x: Array) -> Arguments:
    shape = [*dice.shape(1), *(dice.choice([1, 3 if n == 1 else n]) for n in x.shape)]
    return {
        "shape": shape[dice.randint(0, x.ndim + 1) :],
        "repeats": [dice.choice([0, 1, 1, 2, 2, 3]) for _ in x.shape],
    }


@recipe("Concat")
def concat(dice: Dice, x: Array) -> Arguments:
    axis = dice.axis(x.ndim)
    shapes = [list(x.shape) for _ in range(dice.randint(0, 3))]
    for shape in shapes:
        shape[axis] = dice.randint(0, 3)
    return {"axis": axis, "...": [dice.tensor(shape, x.dtype) for shape in shapes]}


@recipe("Split")
def split(dice: Dice, x: Array) -> Arguments:
    axis, count = dice.axis(x.ndim), dice.randint(1, 4)
    cuts = sorted(dice.randint(0, x.shape[axis]) for _ in range(count - 1))
    sizes = dice.maybe(np.diff([0, *cuts, x.shape[axis]]).tolist())
    return {"axis": axis, "split": sizes, "num_outputs": None if sizes else count, "->": count}


@recipe("Slice")
def cut(dice: Dice, x: Array) -> Arguments:
    axes = dice.axes(x.ndim)
    need(axes)
    bounds = [*range(-7, 8), 2**63 - 1, -(2**63), 2**31 - 1, -(2**31)]
    return {
        **{name: dice.choices(bounds, k=len(axes)) for name in ("starts", "ends")},
        "axes": dice.maybe(axes),
        "steps": dice.maybe(dice.choices([1, 1, 2, 3, -1, -2, 100, -100], k=len(axes))),
    }


@recipe("Pad")
def pad(dice: Dice, x: Array) -> Arguments:
    need(x.ndim)
    axes = dice.maybe(dice.axes(x.ndim) or None) if dice.opset >= 18 else None
    modes = ["constant", "constant", "edge", "reflect", "wrap"][: 4 + (dice.opset >= 19)]
    return {
        "pads": dice.choices([-4, -2, -1, 0, 0, 0, 1, 1, 2, 3, 5], k=2 * len(axes or x.shape)),
        "axes": axes,
        "mode": dice.maybe(dice.choice(modes)),
        "value": dice.real(),
        "constant_value": dice.maybe(dice.tensor([], x.dtype)),
    }


@recipe("DepthToSpace SpaceToDepth")
def blocks(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 4)
    return {"blocksize": dice.choice([1, 2, 2]), "mode": dice.maybe(dice.choice(["DCR", "CRD"]))}


@recipe("EyeLike Trilu")
def diagonal(dice: Dice, x: Array) -> Arguments:
    need(x.ndim >= 2)
    return {
        "k": dice.maybe(dice.randint(-7, 7)),
        "upper": dice.maybe(dice.flag()),
        "dtype": dice.maybe(dice.choice([1, 6, 11])),
    }


@recipe("OneHot")
def one_hot(dice: Dice, x: Array) -> Arguments:
    need(dice.opset >= 11 or (x >= 0).all())
    return {
        "depth": np.array(dice.randint(1, 5), dice.choice([np.int64, np.float32])),
        "values": dice.tensor([2], dice.choice([np.int64, np.float32])),
        "axis": dice.maybe(dice.axis(x.ndim + 1)),
    }


@recipe("Range")
def count(dice: Dice, x: Array) -> Arguments:
    need(x.ndim == 0)
    step = dice.choice([-2, -1, 1, 3, *([0.25, -0.75] if x.dtype.kind == "f" else [])])
    return {"limit": dice.tensor([], x.dtype), "delta": np.array(step).astype(x.dtype)}


@recipe("Gather")
def gather(dice: Dice, x: Array) -> Arguments:
    axis = dice.axis(x.ndim)
    indices = dice.indices(dice.shape(dice.randint(0, 2)), x.shape[axis])
    return {"axis": axis, "indices": indices.astype(dice.choice([np.int32, np.int64]))}


def draw_reduction(dice: Dice) -> str | None:
    known = {"add": 16, "mul": 16, "max": 18, "min": 18, "mean": 29}
    return dice.choice([None, *(name for name, opset in known.items() if opset <= dice.opset)])


@recipe("GatherElements Scatter ScatterElements")
def elements(dice: Dice, x: Array) -> Arguments:
    need(x.size)
    axis, combiner = dice.axis(x.ndim), draw_reduction(dice)
    shape = [dice.randint(1, size) for size in x.shape]
    # Without a reduction, the order of two updates of one place is open.
    shape[axis] = dice.randint(1, 4) if combiner else 1
    return {
        "axis": axis,
        "indices": dice.indices(shape, x.shape[axis]),
        "updates": dice.tensor(shape, x.dtype),
        "reduction": combiner,
    }


def draw_places(dice: Dice, outer: Sequence[int], sizes: Sequence[int]) -> Array:
    need(sizes)
    depth = dice.randint(1, len(sizes))
    return np.stack([dice.indices(outer, size) for size in sizes[:depth]], -1)


@recipe("GatherND")
def gather_places(dice: Dice, x: Array) -> Arguments:
    batch = dice.randint(0, x.ndim) if dice.opset >= 12 else 0
    outer = [*x.shape[:batch], *dice.shape(dice.randint(0, 2))]
    return {"indices": draw_places(dice, outer, x.shape[batch:]), "batch_dims": batch}


@recipe("ScatterND")
def scatter_places(dice: Dice, x: Array) -> Arguments:
    combiner = draw_reduction(dice)
    outer = dice.shape(dice.randint(0, 2)) if combiner else [1]
    indices = draw_places(dice, outer, x.shape)
    updates = dice.tensor([*outer, *x.shape[indices.shape[-1] :]], x.dtype)
    return {"indices": indices, "updates": updates, "reduction": combiner}


@recipe("RotaryEmbedding")
def rotary(dice: Dice, x: Array) -> Arguments:
    need(x.ndim in (3, 4) and x.size and x.shape[-1] % 2 == 0)
    heads = x.shape[1] if x.ndim == 4 else dice.choice([1, x.shape[-1] // 2])
    width = x.shape[-1] // (heads if x.ndim == 3 else 1)
    rotated = dice.maybe(2 * dice.randint(0, width // 2))
    tokens = x.shape[0], x.shape[-2]
    positions = dice.maybe(dice.tensor(tokens, np.int64, 0, 9))
    cache = [*(tokens if positions is None else [10]), (rotated or width) // 2]
    return {
        **{name: dice.tensor(cache, x.dtype, -1, 1) for name in ("cos_cache", "sin_cache")},
        "position_ids": positions,
        "num_heads": heads if x.ndim == 3 else dice.maybe(heads),
        "rotary_embedding_dim": rotated,
        "interleaved": dice.maybe(dice.flag()),
    }


@recipe("Attention")
def attention(dice: Dice, x: Array) -> Arguments:
    need(x.ndim in (3, 4) and x.size)
    total = x.shape[1 if x.ndim == 4 else 2]
    heads = total if x.ndim == 4 else dice.choice([n for n in (1, 2, 3) if total % n == 0])
    groups = dice.choice([n for n in range(1, heads + 1) if heads % n == 0])
    batch, queries = x.shape[0], x.shape[-2]
    widths = x.shape[-1] // (heads if x.ndim == 3 else 1), dice.randint(1, 4)
    keys, past = dice.randint(1, 5), dice.choice([0, 0, 1, 3])
    arguments: Arguments = {}
    for name, cache, width in zip("KV", ["past_key", "past_value"], widths):
        shape = [batch, groups, keys, width] if x.ndim == 4 else [batch, keys, groups * width]
        arguments[name] = dice.tensor(shape, x.dtype, -1, 1)
        arguments[cache] = dice.tensor([batch, groups, past, width], x.dtype) if past else None
    if x.ndim == 3:
        arguments |= {"q_num_heads": heads, "kv_num_heads": groups}
    if not past and dice.flag():
        arguments["nonpad_kv_seqlen"] = dice.tensor([batch], np.int64, 1, keys)
    columns = max(past + keys - dice.flag() * (dice.opset >= 24), 1)
    mask = [dice.choice([1, batch]), dice.choice([1, heads]), queries, columns]
    return {
        **arguments,
        "attn_mask": dice.maybe(
            dice.tensor(mask[dice.randint(0, 2) :], dice.choice([x.dtype, "?"]))
        ),
        "is_causal": dice.maybe(dice.flag()),
        "scale": dice.positive(),
        "softcap": dice.positive(),
        "softmax_precision": dice.maybe(1),
        "qk_matmul_output_mode": dice.maybe(dice.randint(0, 3)),
        "left_window_size": dice.maybe(dice.randint(-1, 2)),
        "right_window_size": dice.maybe(dice.randint(-1, 2)),
    }


@recipe("Det")
def det(dice: Dice, x: Array) -> Arguments:
    # Past 3 rows, the peers' rounding shows in a determinant of 0.
    need(x.ndim >= 2 and x.shape[-1] == x.shape[-2] <= 3)
    return {}


def recurrent(gates: int, functions: int) -> Recipe:
    def draw(dice: Dice, x: Array) -> Arguments:
        need(x.ndim == 3 and x.size and x.dtype != np.float16)
        direction = dice.maybe(dice.choice(["forward", "reverse", "bidirectional"]))
        count, hidden = 1 + (direction == "bidirectional"), dice.randint(1, 4)
        layout = int(dice.opset >= 14 and dice.random() < 0.2)
        steps, batch = x.shape[layout], x.shape[1 - layout]
        state = [batch, count, hidden] if layout else [count, batch, hidden]
        names = ["Sigmoid", "Tanh", "Softsign", "HardSigmoid", "ScaledTanh"]

        def small(*shape: int) -> Array:
            return dice.tensor(shape, x.dtype, -1, 1) / 2

        arguments = {
            "W": small(count, gates * hidden, x.shape[2]),
            "R": small(count, gates * hidden, hidden),
            "B": dice.maybe(small(count, 2 * gates * hidden)),
            "P": dice.maybe(small(count, 3 * hidden)),
            **{name: dice.maybe(small(*state)) for name in ("initial_h", "initial_c")},
            "direction": direction,
            "hidden_size": hidden,
            "layout": layout,
            "linear_before_reset": dice.maybe(dice.flag()),
        }
        # Only ONNX Runtime honours these, and it has only layout 0 and f32.
        if not layout and x.dtype == np.float32:
            arguments |= {
                "sequence_lens": dice.maybe(dice.tensor([batch], np.int32, 0, steps)),
                "clip": dice.positive(),
                "input_forget": dice.maybe(dice.flag()),
                "activations": dice.maybe(dice.choices(names, k=count * functions)),
                "activation_alpha": dice.choices([0.25, 0.5], k=count * functions),
                "activation_beta": dice.choices([0.25, 0.5], k=count * functions),
            }
        return arguments

    return draw


RECIPES.update(RNN=recurrent(1, 1), GRU=recurrent(3, 2), LSTM=recurrent(4, 3))
