"""ONNX Runtime's way to name a call's memory beforehand."""

import ctypes
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._native import Error

Array = np.ndarray[Any, Any]


def _view(name: str, device: str, dtype: Any, shape: Sequence[int], address: int) -> Array:
    if device != "cpu":
        raise Error(f"'{name}' must be on the CPU, but is on '{device}'")
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size and not address:
        raise Error(f"'{name}' has no memory")
    return np.frombuffer((ctypes.c_char * size).from_address(address or 1), dtype).reshape(shape)


class IOBinding:
    """The inputs and outputs of `run_with_iobinding`. Element types are NumPy's."""

    def __init__(self, session: object) -> None:
        self._inputs: dict[str, Array] = {}
        # None where the call allocates.
        self._outputs: dict[str, Array | None] = {}
        self._results: list[Array] = []

    def bind_cpu_input(self, name: str, arr_on_cpu: Array) -> None:
        self._inputs[name] = arr_on_cpu

    def bind_input(
        self,
        name: str,
        device_type: str,
        device_id: int,
        element_type: Any,
        shape: Sequence[int],
        buffer_ptr: int,
    ) -> None:
        self._inputs[name] = _view(name, device_type, element_type, shape, buffer_ptr)

    def bind_output(
        self,
        name: str,
        device_type: str = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: Sequence[int] = (),
        buffer_ptr: int | None = None,
    ) -> None:
        self._outputs[name] = (
            _view(name, device_type, element_type, shape, buffer_ptr) if buffer_ptr else None
        )

    def clear_binding_inputs(self) -> None:
        self._inputs.clear()

    def clear_binding_outputs(self) -> None:
        self._outputs.clear()

    def copy_outputs_to_cpu(self) -> list[Array]:
        return [result.copy() for result in self._results]

    def synchronize_inputs(self) -> None:
        """The CPU's memory is always up to date."""

    synchronize_outputs = synchronize_inputs

    def _receive(self, results: list[Array]) -> None:
        bound = [
            (name, to, x) for (name, to), x in zip(self._outputs.items(), results, strict=True)
        ]
        for name, to, x in bound:
            if to is not None and (to.dtype, to.shape) != (x.dtype, x.shape):
                raise Error(
                    f"'{name}' is {x.dtype} {x.shape}, but is bound as {to.dtype} {to.shape}"
                )
        for _, to, x in bound:
            if to is not None:
                to[...] = x
        self._results = results
