"""Writes a JAX function as linalg, for gk-opt, with an input and JAX's own result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.interpreters.mlir import make_ir_context
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo

TO_LINALG = """builtin.module(
    func.func(chlo-legalize-to-stablehlo), stablehlo-legalize-to-linalg, canonicalize)"""


def to_linalg(function: Callable[..., Any], *arguments: Any) -> str:
    stablehlo.register_stablehlo_passes()
    with make_ir_context():
        module = ir.Module.parse(jax.jit(function, keep_unused=True).lower(*arguments).as_text())
        passmanager.PassManager.parse(TO_LINALG).run(module.operation)
        return str(module.operation.get_asm(print_generic_op_form=True))


def classify(image: Any) -> Any:
    weights = np.linspace(-1, 1, 108, dtype=np.float32).reshape(4, 3, 3, 3)
    features = jax.nn.relu(jax.lax.conv(image, weights, (1, 1), "SAME"))
    window = (1, 1, 2, 2)
    return jax.lax.reduce_window(features, -np.inf, jax.lax.max, window, window, "VALID").argmax(1)


if __name__ == "__main__":
    image = np.random.default_rng(0).standard_normal((1, 3, 8, 8), np.float32)
    Path("linalg.mlir").write_text(to_linalg(classify, image))
    np.save("image.npy", image)
    np.save("expected.npy", classify(image))
