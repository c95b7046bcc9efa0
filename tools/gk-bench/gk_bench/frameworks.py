"""One set of ops over JAX and PyTorch. Each uses the framework's own op where it has one."""

import functools
import importlib
from collections.abc import Callable

from gk_bench.formulas import Tensor

Formula = Callable[..., list[Tensor]]
Call = Callable[[], list[Tensor]]


class Xla:
    def __init__(self) -> None:
        self.jax = jax = importlib.import_module("jax")
        self.version = f"jax {jax.__version__}"
        self.softmax, self.log_softmax = jax.nn.softmax, jax.nn.log_softmax
        self.relu, self.silu = jax.nn.relu, jax.nn.silu
        self.gelu = functools.partial(jax.nn.gelu, approximate=False)
        self.sqrt, self.transpose = jax.numpy.sqrt, jax.numpy.transpose

    def layer_norm(self, x: Tensor, gamma: Tensor, beta: Tensor, epsilon: float) -> Tensor:
        return self.jax.nn.standardize(x, epsilon=epsilon) * gamma + beta

    def rms_norm(self, x: Tensor, gamma: Tensor, epsilon: float) -> Tensor:
        return x * self.jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + epsilon) * gamma

    def batch_norm(
        self, x: Tensor, gamma: Tensor, beta: Tensor, mean: Tensor, variance: Tensor, epsilon: float
    ) -> Tensor:
        scale = gamma * self.jax.lax.rsqrt(variance + epsilon)
        return (x - mean[:, None, None]) * scale[:, None, None] + beta[:, None, None]

    def prepare(self, formula: Formula, arrays: list[Tensor]) -> Call:
        inputs = [self.jax.numpy.array(array) for array in arrays]
        compiled = self.jax.jit(functools.partial(formula, self)).lower(*inputs).compile()
        return lambda: self.jax.block_until_ready(compiled(*inputs))


class Eager:
    def __init__(self) -> None:
        self.torch = torch = importlib.import_module("torch")
        self.version = f"torch {torch.__version__}"
        self.nn = torch.nn.functional
        self.softmax, self.log_softmax = torch.softmax, torch.log_softmax
        self.relu, self.silu, self.gelu = self.nn.relu, self.nn.silu, self.nn.gelu
        self.sqrt = torch.sqrt

    def layer_norm(self, x: Tensor, gamma: Tensor, beta: Tensor, epsilon: float) -> Tensor:
        return self.nn.layer_norm(x, gamma.shape, gamma, beta, epsilon)

    def rms_norm(self, x: Tensor, gamma: Tensor, epsilon: float) -> Tensor:
        return self.nn.rms_norm(x, gamma.shape, gamma, epsilon)

    def batch_norm(
        self, x: Tensor, gamma: Tensor, beta: Tensor, mean: Tensor, variance: Tensor, epsilon: float
    ) -> Tensor:
        return self.nn.batch_norm(x, mean, variance, gamma, beta, eps=epsilon)

    def transpose(self, x: Tensor, permutation: tuple[int, ...]) -> Tensor:
        return x.permute(permutation).contiguous()  # A view would move no data.

    def prepare(self, formula: Formula, arrays: list[Tensor]) -> Call:
        inputs = [self.torch.tensor(array) for array in arrays]
        return functools.partial(self.compile(formula), self, *inputs)

    def compile(self, formula: Formula) -> Formula:
        return formula


class Inductor(Eager):
    def __init__(self) -> None:
        super().__init__()
        if not importlib.import_module("torch._inductor.cpu_vec_isa").pick_vec_isa():
            raise RuntimeError("it cannot build vector code here, so its times would mislead")

    def compile(self, formula: Formula) -> Formula:
        self.torch.compiler.reset()
        return self.torch.compile(formula, dynamic=False, fullgraph=True)
