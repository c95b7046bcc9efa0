"""Takes JAX functions along the route of docs/mlir.md, and compares gk-run's results with JAX's."""

import subprocess
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from from_jax import to_linalg
from jax import lax

random = np.random.default_rng(0)


def floats(*shape):
    return random.standard_normal(shape, np.float32)


def below(limit, *shape):
    return random.integers(0, limit, shape).astype(np.int32)


def conv(x, w, stride=1, **options):
    layout = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(x, w, (stride,) * 2, "SAME", None, None, layout, **options)


def pool(x, start, combine):
    return lax.reduce_window(x, start, combine, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")


def dense_layers(x, w):
    y = jax.nn.gelu(x @ w)
    y = (y - y.mean(-1, keepdims=True)) * lax.rsqrt(y.var(-1, keepdims=True) + 1e-5)
    return jax.nn.dot_product_attention(y, y, y, is_causal=True)


def convolutions(x, w):
    return (
        pool(jax.nn.relu(conv(x, w)), -np.inf, lax.max),
        pool(conv(x, w[:, :, :1], 2, feature_group_count=4), 0.0, lax.add),
        conv(x, w[:, :, :2], feature_group_count=2),
        lax.conv_transpose(x, w, (2, 2), "SAME"),
        *jax.grad(lambda x, w: pool(conv(x, w, 2), -np.inf, lax.max).sum(), (0, 1))(x, w),
    )


def lookups(x, ids):
    return (
        x[ids],
        x[ids, ids // 2],
        jnp.take_along_axis(x, ids[:, None], 1),
        lax.dynamic_slice(x, (ids[0], 1), (2, 3)),
        lax.dynamic_update_slice(x, -x[:2, :3], (ids[1], ids[2])),
        x.at[ids].add(x),
        x.at[1:3].set(0.0),
    )


def rearrangements(x):
    return (
        x[1:5:2, ::-1],
        jnp.stack([x, jnp.roll(x, 2, 1)], 1),
        jnp.pad(x, 2, "reflect"),
        lax.pad(x, 1.0, ((-1, 1, 1), (1, -1, 0))),
        jnp.cumsum(x, 1),
        lax.cummax(x, 0, reverse=True),
        x.argmax(1),
        jnp.where(x > 1, np.nan, x).argmin(0),
        (x > 0).argmax(),
        x[:0].prod(0),
    )


def control_flow(h, xs):
    last, states = lax.scan(lambda h, x: (jnp.tanh(h @ xs[0] + x), h), h, xs)
    grown = lax.while_loop(lambda x: x.sum() < 100, lambda x: x * x + 1, h)
    return last, states, grown, lax.cond(h.sum() > 0, jnp.sin, jnp.cos, h)


def orders(x, ids):
    x = jnp.where(x > 1, np.nan, x.round())
    bits = jax.random.bits(jax.random.PRNGKey(ids[0]), (3,))
    return x.sort(0), x.argsort(), jnp.lexsort((x[0], ids)), *lax.top_k(ids, 2), bits


CASES = [
    (orders, floats(4, 6), below(3, 6)),
    (control_flow, floats(4, 4), floats(5, 4, 4)),
    (dense_layers, floats(2, 5, 2, 8), floats(8, 4)),
    (convolutions, floats(2, 8, 8, 4), floats(3, 3, 4, 8)),
    (lookups, floats(6, 7), below(6, 6)),
    (rearrangements, floats(6, 5)),
]

for function, *arguments in CASES:
    Path("linalg.mlir").write_text(to_linalg(function, *arguments))
    convert = "gk-opt linalg.mlir --allow-unregistered-dialect --convert-linalg-to-gk -o gk.mlir"
    subprocess.run(convert.split(), check=True)
    expected = jax.tree.leaves(jax.jit(function)(*arguments))
    command = ["gk-run", "gk.mlir"]
    for number, argument in enumerate(arguments):
        np.save(f"arg{number}.npy", argument)
        command.append(f"--input=arg{number}=arg{number}.npy")
    command += [f"--output=result{n}=result{n}.npy" for n in range(len(expected))]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    for number, values in enumerate(expected):
        got, name = np.load(f"result{number}.npy"), f"result {number} of {function.__name__}"
        np.testing.assert_allclose(got, values, rtol=2e-5, atol=2e-5, err_msg=name, strict=True)
