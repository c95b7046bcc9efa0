"""Recurrent layers. Each stays a loop, where PyTorch's decomposition writes out every step."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any
from unittest import mock

from torch._decomp import decompositions
from torch._ops import OpOverload

from ... import _numpy
from ... import _ops as ops
from ..._tensor import Tensor
from .shape import cut
from .table import Call, aten, require, rule

# Each op's layer, and the places that PyTorch has for our gates.
LAYERS: dict[OpOverload, tuple[Callable[..., tuple[Tensor, ...]], list[int]]] = {
    aten.lstm.input: (ops.lstm, [0, 3, 1, 2]),
    aten.gru.input: (functools.partial(ops.gru, linear_before_reset=True), [1, 0, 2]),
    aten.rnn_tanh.input: (ops.rnn, [0]),
    aten.rnn_relu.input: (ops.rnn, [0]),
}


def mend_lstm_states() -> AbstractContextManager[Any]:
    """A trace gives an LSTM's last states one axis more than they have, unless the batch is 1."""
    original = decompositions.one_layer_lstm

    def run_layer(*args: Any, **kwargs: Any) -> Any:
        y, states = original(*args, **kwargs)
        return y, tuple(state.flatten(0, -2) for state in states)

    return mock.patch.object(decompositions, "one_layer_lstm", run_layer)


def reorder_gates(x: Tensor, gates: list[int]) -> Tensor:
    hidden = x.shape[0] // len(gates)
    return ops.concat([cut(x, 0, gate * hidden, hidden) for gate in gates], axis=0)


@rule(*LAYERS)
def recurrent(
    call: Call,
    x: Tensor,
    initial: Tensor | list[Tensor],
    parameters: list[Tensor],
    has_biases: bool,
    layers: int,
    dropout: float,
    training: bool,
    bidirectional: bool,
    batch_first: bool,
) -> list[Tensor]:
    run, gates = LAYERS[call.op]
    ways, count = 1 + bidirectional, 4 if has_biases else 2
    require(not (training and dropout and layers > 1), "it has dropout")
    require(len(parameters) == layers * ways * count, "it projects its state")
    direction = "bidirectional" if bidirectional else "forward"
    activations = ["relu"] * ways if call.op == aten.rnn_relu.input else None
    states = [initial] if isinstance(initial, Tensor) else initial
    x, finals = ops.transpose(x, permutation=[1, 0, 2]) if batch_first else x, []
    for first in range(0, layers * ways, ways):
        own = [reorder_gates(p, gates) for p in parameters[first * count : (first + ways) * count]]
        w, r, *biases = (_numpy.stack(own[kind::count]) for kind in range(count))
        bias = ops.concat(biases, axis=1) if biases else None
        starts = [cut(state, 0, first, ways) for state in states]
        y, *ends = run(x, w, r, bias, None, *starts, direction=direction, activations=activations)
        y = ops.transpose(y, permutation=[0, 2, 1, 3])
        x = ops.reshape(y, [*y.shape[:2], ways * y.shape[3]])
        finals.append(ends)
    x = ops.transpose(x, permutation=[1, 0, 2]) if batch_first else x
    return [x, *(ops.concat(parts, axis=0) for parts in zip(*finals))]
