"""Every row of the table agrees with PyTorch on the samples of PyTorch's own op tests.

This takes a few samples of each op. With GK_ALL_SAMPLES=1 in the environment it takes them all.
"""

import functools
import os

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("expecttest")

import graphkernel
from graphkernel._graph import Graph
from graphkernel._torch.decomposition import trace
from graphkernel._torch.rules import RULES
from graphkernel._torch.rules.resampling import LINEAR, RESAMPLING
from graphkernel._torch.rules.table import Unsupported
from graphkernel._torch.translator import Translator
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

aten = torch.ops.aten
INFOS = {info.full_name.removeprefix("nn.functional."): info for info in op_db}
FEW = 4

NAMES = """
    abs neg reciprocal sqrt rsqrt exp expm1 log log1p erf erfc sin cos tan asin acos atan sinh cosh
    tanh asinh acosh atanh relu sigmoid silu mish hardswish hardsigmoid leaky_relu hardtanh gelu
    floor ceil round trunc sign isnan isinf eq ne lt le gt ge maximum minimum clamp where
    masked_fill bitwise_and bitwise_or bitwise_xor bitwise_not logical_and logical_or logical_xor
    logical_not add sub mul div.no_rounding_mode div.trunc_rounding div.floor_rounding floor_divide
    remainder fmod pow __rpow__ atan2 log2 log10

    clone alias_copy double int bool full full_like fill scalar_tensor empty empty_like new_empty
    arange empty_strided new_empty_strided

    expand expand_copy expand_as squeeze squeeze.multiple squeeze_copy unsqueeze unsqueeze_copy view
    reshape permute transpose t slice select split_with_sizes flip slice_scatter cat stack repeat
    constant_pad_nd tril triu diagonal as_strided

    embedding index_select gather scatter scatter_add __getitem__ index_put index_add index_copy
    index_fill take one_hot max_unpool2d max_unpool3d scatter_reduce.sum scatter_reduce.prod
    scatter_reduce.mean scatter_reduce.amax scatter_reduce.amin masked_scatter embedding_bag

    topk fft.rfft fft.rfftn pdist

    sum prod amax amin max.reduction_no_dim min.reduction_no_dim max.reduction_with_dim
    min.reduction_with_dim any all argmax argmin cumsum cumprod mean logsumexp linalg.vector_norm
    var var_mean std std_mean

    mm bmm addmm linear conv1d conv2d conv3d max_pool2d max_pool3d avg_pool2d avg_pool3d softmax
    log_softmax native_layer_norm rms_norm group_norm scaled_dot_product_attention
    binary_cross_entropy
    conv_transpose1d conv_transpose2d adaptive_avg_pool2d adaptive_avg_pool3d
    adaptive_max_pool2d adaptive_max_pool3d grid_sample grid_sampler_3d

    interpolate.nearest interpolate.nearest-exact interpolate.linear interpolate.bilinear
    interpolate.trilinear
""".split()


def with_number(overload):
    """Python's operators do not call these overloads, but gradients and decompositions do."""
    return lambda x, *_, **__: overload(x, 3)


def batch_norms(x, gamma, beta, mean, variance, _training, *options):
    """The three ops that a functional graph has for it."""
    mean, variance = (x.new_ones(x.shape[1]) if old is None else old for old in (mean, variance))
    return (
        aten._native_batch_norm_legit_functional(x, gamma, beta, mean, variance, True, *options),
        aten._native_batch_norm_legit_no_training(x, gamma, beta, mean, variance, *options),
        aten._native_batch_norm_legit.no_stats(x, gamma, beta, True, *options),
    )


def put_one_value(x, indices, values, accumulate):
    return x.index_put(indices, values.flatten()[0], accumulate)


def resample(x, *_, **__):
    """Each mode's two overloads, for images of each rank."""
    results = []
    for packet in RESAMPLING:
        rank, corners = int(packet.__name__[-2]), [False] * (packet in LINEAR)
        image = x.reshape(1, 1, -1, *[1] * (rank - 1))
        results.append(packet.default(image, [3] * rank, *corners))
        results.append(packet.vec(image, None, *corners, [1.5] * rank))
    return results


def transpose_whole_numbers(*args, **kwargs):
    """Its sums are long and cancel, so only exact ones agree in any order."""
    whole = tree_map_only(torch.Tensor, torch.round, args)
    return torch.nn.functional.conv_transpose3d(*whole, **kwargs)


def add_patches(x, **_):
    patches = x.sum() + torch.arange(48.0).reshape(2, 4, 6)
    return aten.col2im(patches, [4, 4], [2, 2], [1, 2], [1, 0], [2, 1])


def sort_stably(x, *args, **kwargs):
    """On the CPU, PyTorch's sort is stable whether or not it is asked to be."""
    return torch.sort(x, *args, **kwargs), aten.sort.default(x), aten.sort.stable(x, stable=True)


def count_up(like):
    return torch.arange(like.numel()).reshape(like.shape).remainder(7).to(like.dtype)


def convolution_backward(x, weight, _bias=None, *, transposed=False, **options):
    """Whole numbers have exact sums, which agree in any order."""
    x, weight, rank = x.round(), weight.round(), weight.ndim - 2
    x = x if x.ndim == weight.ndim else x[None]
    defaults = {"stride": 1, "padding": 0, "dilation": 1, "output_padding": 0}
    given = defaults | {name: n for name, n in options.items() if name in defaults}
    lists = [[n] * rank if isinstance(n, int) else n for n in given.values()]
    lists = [[3] * rank if isinstance(numbers, str) else numbers for numbers in lists]
    options = (*lists[:3], transposed, lists[3], options.get("groups", 1))
    dy = count_up(aten.convolution(x, weight, None, *options))
    return (
        *aten.convolution_backward(dy, x, weight, [dy.shape[1]], *options, [True] * 3),
        aten.convolution_backward(dy, x, weight, None, *options, [False, True, False])[1],
    )


def pool_backward(name, rank):
    forward = getattr(aten, name.format(rank))
    backward = getattr(aten, f"{name.format(rank)}_backward")

    def run(x, *args, **kwargs):
        schema = forward.default._schema.arguments[1:]
        given = [*args, *(kwargs.get(a.name, a.default_value) for a in schema[len(args) :])]
        options = [
            ([n] * rank if isinstance(n, int) else n or []) if "List" in str(a.type) else n
            for a, n in zip(schema, given)
        ]
        if "adaptive" in name:
            options = [[n or 2 for n in options[0] or [2] * rank]]
        y, *indices = tree_leaves(forward(x, *options))
        return backward(count_up(y), x, *([] if "adaptive" in name else options), *indices)

    return run


def flash_attention(query, key, value, attn_mask=None, is_causal=False, scale=None, **_):
    """With its gradient."""
    tensors = [x.reshape(-1, *x.shape[-3:])[:1] / 8 for x in (query, key, value)]
    mask = None if attn_mask is None else attn_mask.reshape(-1, *attn_mask.shape[-2:])[0]
    options = {"dropout_p": 0.0, "is_causal": is_causal, "attn_mask": mask, "scale": scale}
    y, total = aten._scaled_dot_product_flash_attention_for_cpu(*tensors, **options)
    backward = aten._scaled_dot_product_flash_attention_for_cpu_backward
    return y, total, *backward(count_up(y), *tensors, y, total, **options)


# Overloads that no OpInfo calls, each on the samples of its nearest relative.
VARIANTS = {
    **{
        f"{name}.Scalar": (name, with_number(getattr(aten, name).Scalar))
        for name in "add sub mul remainder fmod eq ne lt le gt ge".split()
        + "bitwise_and bitwise_or bitwise_xor".split()
    },
    "div.Scalar": ("div.no_rounding_mode", with_number(aten.div.Scalar)),
    "pow.Tensor_Scalar": ("pow", with_number(aten.pow.Tensor_Scalar)),
    "pow.Scalar": ("pow", lambda x, _: aten.pow.Scalar(2, x.abs())),
    "scatter.value": ("scatter_add", lambda x, dim, index, _: aten.scatter.value(x, dim, index, 3)),
    "pow.root": ("pow", lambda x, _: x**0.5),
    "clamp.default": ("clamp", lambda x, *_: (x.clamp(-1, 2), x.clamp(max=0.5))),
    "detach": ("clone", lambda x, **_: aten.detach(x)),
    "lift_fresh_copy": ("clone", lambda x, **_: aten.lift_fresh_copy(x)),
    "convert_element_type": (
        "clone",
        lambda x, **_: torch.ops.prims.convert_element_type(x, torch.int16),
    ),
    "copy": ("expand_as", lambda x, other: aten.copy(other, x)),
    "fill.Tensor": ("fill", lambda x, value: aten.fill.Tensor(x, x.new_full((), value))),
    "squeeze_copy.dims": ("squeeze.multiple", aten.squeeze_copy.dims),
    "_unsafe_view": ("view", aten._unsafe_view),
    "any.dims": ("any", lambda x, **_: (aten.any.dims(x), aten.any.dims(x, []))),
    "all.dims": ("all", lambda x, **_: (aten.all.dims(x), aten.all.dims(x, []))),
    "resampling": ("interpolate.linear", resample),
    "conv_transpose3d": ("conv_transpose3d", transpose_whole_numbers),
    "flash_attention": ("scaled_dot_product_attention", flash_attention),
    "col2im": ("clone", add_patches),
    "index_fill.Tensor": (
        "index_fill",
        lambda x, dim, index, _: aten.index_fill.int_Tensor(x, dim, index, x.new_ones(())),
    ),
    "batch_norms": ("native_batch_norm", batch_norms),
    "index_put.one_value": ("index_put", put_one_value),
    "div.Scalar_mode": (
        "div.floor_rounding",
        lambda x, _, **kwargs: aten.div.Scalar_mode(x, 3, **kwargs),
    ),
    "sort": ("sort", sort_stably),
    "topk.ties": ("topk", lambda *args, **kwargs: torch.topk(*args, **kwargs).values),
    "resize": ("clone", lambda x, **_: aten.resize(x.contiguous(), [x.numel() // 2])),
    "_cdist_forward": ("cdist", lambda x, y, p=2.0, *_: aten._cdist_forward(x, y, p, 2)),
    "_embedding_bag": (
        "embedding",
        lambda table, ids, **_: aten._embedding_bag(table, ids.flatten(), ids.new_zeros(1))[0],
    ),
    "view_as_real": ("fft.rfft", lambda x, **_: torch.view_as_real(torch.fft.rfft(x))),
    **{
        f"{name}.backward": (name, functools.partial(convolution_backward, transposed="_" in name))
        for name in "conv1d conv2d conv3d conv_transpose1d conv_transpose2d".split()
    },
    **{
        f"{info}{rank}d.backward": (f"{info}{rank}d", pool_backward(name, rank))
        for info, name in {
            "avg_pool": "avg_pool{}d",
            "max_pool": "max_pool{}d_with_indices",
            "adaptive_avg_pool": "_adaptive_avg_pool{}d",
            "adaptive_max_pool": "adaptive_max_pool{}d",
        }.items()
        for rank in (2, 3)
    },
}

# The forms that are left to PyTorch. Any other refusal is a failure.
REFUSALS = {
    "__getitem__": {"its decomposition fails: aten.nonzero.default"},  # A mask.
    "embedding_bag": {"it changes a tensor in place"},  # With max_norm.
    "embedding": {"it changes a tensor in place"},  # With max_norm.
    "scatter": {"it has no rule"},  # The overloads with reduce=.
    "scaled_dot_product_attention": {"it has dropout"},
    "one_hot": {"its decomposition fails: aten._local_scalar_dense.default"},  # No class count.
    "grid_sample": {"it mirrors and rounds", "aten.grid_sampler_3d.default: it mirrors and rounds"},
    "grid_sampler_3d": {"it mirrors and rounds"},
}
# What PyTorch's own tests of the op allow: its f32 result is itself 2e-5 from the exact one.
TOLERANCES = {"scaled_dot_product_attention": {"atol": 5e-5, "rtol": 5e-6}}
FLOAT_ONLY = {"conv1d", "conv2d", "conv3d", "avg_pool2d", "avg_pool3d", "col2im"}
FLOAT_ONLY |= {"conv_transpose1d", "conv_transpose2d", "conv_transpose3d"}
FLOAT_ONLY |= {"topk"}  # PyTorch breaks ties in no particular way.

# Their results are random, or have sizes that depend on data. test_core_aten.py has them.
TESTED_AS_PROGRAMS = {
    getattr(aten, name).default
    for name in "nonzero masked_select item _local_scalar_dense".split()
    + "rand rand_like randn randn_like randperm".split()
}
# Only modules call these, as in test_from_torch.py.
TESTED_AS_PROGRAMS |= {getattr(aten, name).input for name in "lstm gru rnn_tanh rnn_relu".split()}

CASES = [
    (name, dtype)
    for name in [*NAMES, *VARIANTS]
    for dtype in (torch.float32, torch.int64)
    if dtype in INFOS[VARIANTS.get(name, [name])[0]].supported_dtypes("cpu")
    and (dtype.is_floating_point or not (name in FLOAT_ONLY or name.endswith(".backward")))
]


class Recorder(Translator):
    """Notes the rows that gave results."""

    def __init__(self, graph):
        super().__init__(graph, evaluate=lambda size: size)
        self.rows = set()

    def apply_rule(self, op, *details):
        result = super().apply_rule(op, *details)
        self.rows.add(op)
        return result


def make_index(index):
    """A graph has a tensor where its source has a list."""
    if isinstance(index, tuple):
        return tuple(map(make_index, index))
    return torch.tensor(index) if isinstance(index, list) else index


def choose_samples(info, dtype):
    torch.manual_seed(0)
    samples = list(info.sample_inputs("cpu", dtype))
    if info.name == "__getitem__":
        for sample in samples:
            sample.args = (make_index(*sample.args),)
    if os.environ.get("GK_ALL_SAMPLES") == "1" or len(samples) <= FEW:
        return samples
    return [samples[(len(samples) - 1) * place // (FEW - 1)] for place in range(FEW)]


@functools.cache
def check(name, dtype):
    """Compiles all the samples into one function, and gives the rows that they went through."""
    relative, function = VARIANTS.get(name) or (name, INFOS[name].op)
    inputs, expected, rows, refusals = [], [], set(), set()

    def add_input(tensor):
        inputs.append(tensor)
        return graph.input(tensor.shape, tensor.dtype, f"arg{len(inputs)}")

    # In inference mode the tracer sees each op as export does, before PyTorch takes it apart.
    with Graph("samples") as graph, torch.inference_mode():
        for sample in choose_samples(INFOS[relative], dtype):
            args, recorder = (sample.input, *sample.args), Recorder(graph)
            ours = tree_map_only(torch.Tensor, add_input, (args, sample.kwargs))
            try:
                results = trace(function, *ours, recorder.translate)
            except Unsupported as refusal:
                refusals.add(str(refusal))
                continue
            for result in tree_leaves(results):
                graph.output(result)
            theirs = tree_map_only(torch.Tensor, torch.clone, (args, sample.kwargs))
            expected += [(x, sample) for x in tree_leaves(function(*theirs[0], **theirs[1]))]
            rows |= recorder.rows
    assert expected, f"no sample went through the table: {refusals}"
    results = graphkernel.compile(graphkernel.Program(graph))._call_torch(*inputs)
    for result, (value, sample) in zip(results, expected, strict=True):
        if "empty" in name:
            value = torch.zeros_like(value)  # Any values would be right.
        describe = functools.partial("{1}\n{0}".format, sample.summary())
        torch.testing.assert_close(
            result, value, equal_nan=True, msg=describe, **TOLERANCES.get(name, {})
        )
    assert not (surprises := refusals - REFUSALS.get(name, set())), f"refused: {surprises}"
    return rows


@pytest.mark.parametrize(("name", "dtype"), CASES, ids=lambda value: str(value))
def test_agrees_with_pytorch(name, dtype):
    assert check(name, dtype)


def test_samples_reach_every_row():
    reached = TESTED_AS_PROGRAMS.union(*(check(*case) for case in CASES))
    assert sorted(str(op) for op in RULES if op not in reached) == []
