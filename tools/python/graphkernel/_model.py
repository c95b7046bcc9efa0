"""A compiled graph, and the calls whose arguments need converting."""

import functools
import itertools
import os
import sys
from typing import Any, Literal, NamedTuple

import numpy as np

from . import _arrays, _dtypes, _native
from ._native import Error


class Parameter(NamedTuple):
    """An input or an output."""

    name: str
    dtype: _dtypes.DType
    shape: tuple[int | None, ...]
    """A dynamic size is None."""
    overwrites: int | None
    """The input that an output is written into."""


def _describe(parameters: "tuple[_native.Parameter, ...]") -> tuple[Parameter, ...]:
    def known(number: int) -> int | None:
        return number if number >= 0 else None

    return tuple(
        Parameter(name, _dtypes.FROM_DLPACK[dtype], tuple(map(known, shape)), known(overwrites))
        for name, dtype, shape, overwrites in parameters
    )


class Model(_native.Callable):
    """What `compile` returns. Call it on its inputs, by position or by name.

    It returns its output, or a tuple of several: torch tensors if any input is one, and otherwise
    NumPy arrays. An output that overwrites an input is that input. Many threads may call at once.
    """

    def __init__(self, handle: "_native.ModelHandle") -> None:
        self._handle = handle
        self.inputs = _describe(_native.list_inputs(handle))
        self.outputs = _describe(_native.list_outputs(handle))

    def ir(
        self,
        stage: Literal[
            "source", "expanded", "fused", "dot", "scheduled", "packed", "planned", "llvm", "asm"
        ] = "source",
    ) -> str:
        """The graph as it was read, or as `gk-run --emit` prints it after a stage."""
        return _native.describe_model(self._handle, stage)

    def explain(self) -> str:
        """What each kernel computes, how, and why it ends where it does."""
        return _native.describe_model(self._handle, "explain")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the code and the weights into one file, for `load`, gk-run or the C API."""
        _native.save_model(self._handle, os.fsencode(path))

    def __repr__(self) -> str:
        def spell(parameters: tuple[Parameter, ...]) -> str:
            return ", ".join(f"{p.name}: {p.dtype.spell(p.shape)}" for p in parameters)

        return f"<graphkernel.Model ({spell(self.inputs)}) -> ({spell(self.outputs)})>"

    # The extension uses the next three.

    @functools.cached_property
    def _numpy_dtypes(self) -> tuple[np.dtype[Any], ...]:
        return tuple(_dtypes.to_numpy(output.dtype) for output in self.outputs)

    @functools.cached_property
    def _torch_dtypes(self) -> tuple[Any, ...]:
        return tuple(getattr(sys.modules["torch"], output.dtype) for output in self.outputs)

    def _convert_and_call(
        self, args: tuple[Any, ...], kwargs: dict[str, Any] | None, gives_tensors: bool
    ) -> tuple[Any, ...]:
        given = bind_inputs([parameter.name for parameter in self.inputs], args, kwargs or {})
        written = {output.overwrites for output in self.outputs if output.overwrites is not None}
        arguments: list[_TorchArgument | _ArrayArgument] = [
            (_TorchArgument if _arrays.is_torch_tensor(value) else _ArrayArgument)(
                value, parameter, index in written
            )
            for index, (value, parameter) in enumerate(zip(given, self.inputs))
        ]
        # The C API sees only the copies, which never overlap.
        for index, other in itertools.product(written, range(len(given))):
            if index != other and np.shares_memory(arguments[index].array, arguments[other].array):
                raise Error(f"'{self.inputs[index].name}' overlaps '{self.inputs[other].name}'")
        results = self._call_converted(tuple(each.packed for each in arguments), gives_tensors)
        return tuple(
            result if output.overwrites is None else arguments[output.overwrites].write_back()
            for result, output in zip(results, self.outputs)
        )


def bind_inputs(names: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    rest = names[len(args) :]
    mistakes = [
        *([f"got {len(args)} arguments"] if len(args) > len(names) else []),
        *(f"there is no input '{name}'" for name in kwargs if name not in names),
        *(f"'{name}' is given twice" for name in names[: len(args)] if name in kwargs),
        *(f"'{name}' is missing" for name in rest if name not in kwargs),
    ]
    if mistakes:
        raise TypeError(f"{mistakes[0]}: the inputs are ({', '.join(names)})")
    return [*args, *(kwargs[name] for name in rest)]


def _check_dtype(dtype: object, parameter: Parameter) -> None:
    if parameter.dtype != dtype:
        actual = _dtypes.name_of(dtype)
        raise Error(f"'{parameter.name}' must hold {parameter.dtype}, but holds {actual}")


def _refuse_write(parameter: Parameter, cause: str) -> Error:
    return Error(f"'{parameter.name}' is written in place, but {cause}")


def _repeats_elements(shape: tuple[int, ...], strides: tuple[int, ...]) -> bool:
    """Whether some axis steps within the stretch of those with shorter steps."""
    reach = 0
    for stride, size in sorted(zip(map(abs, strides), shape)):
        if size > 1 and stride <= reach and 0 not in shape:
            return True
        reach += stride * (size - 1)
    return False


def _borrow(value: Any, parameter: Parameter) -> np.ndarray[Any, Any]:
    """The very memory of another package's array, which may hand out copies."""
    first, second = np.from_dlpack(value), np.from_dlpack(value)
    if first.size and first.ctypes.data != second.ctypes.data:
        raise _refuse_write(parameter, "gives only copies of its elements")
    return first


class _ArrayArgument:
    def __init__(self, value: Any, parameter: Parameter, is_written: bool) -> None:
        self.value = value
        if _dtypes.is_number(value):
            if not parameter.dtype.holds(value):
                raise Error(f"'{parameter.name}' must hold {parameter.dtype}, but is {value}")
            self.array = np.array(value, _dtypes.to_numpy(parameter.dtype))
        elif isinstance(value, np.ma.MaskedArray):
            raise Error(f"'{parameter.name}' is a masked array: fill it first")
        elif is_written and hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
            self.array = _borrow(value, parameter)
        else:
            self.array = _arrays.to_array(value)
        _check_dtype(self.array.dtype, parameter)
        if is_written and (isinstance(value, np.generic) or not _arrays.is_array(value)):
            raise _refuse_write(parameter, f"is a {type(value).__name__}")
        if is_written and _repeats_elements(self.array.shape, self.array.strides):
            raise _refuse_write(parameter, "is a broadcast, or overlaps itself")
        if is_written and not self.array.flags.writeable:
            raise _refuse_write(parameter, "is read-only")
        copy = _arrays.pack_array(self.array)
        self.packed = copy.view(np.uint16) if parameter.dtype == "bfloat16" else copy

    def write_back(self) -> Any:
        if not np.may_share_memory(self.packed, self.array):
            self.array[...] = self.packed.view(self.array.dtype.newbyteorder("="))
        return self.value


class _TorchArgument:
    def __init__(self, tensor: Any, parameter: Parameter, is_written: bool) -> None:
        torch, name = sys.modules["torch"], f"'{parameter.name}'"
        if not hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
            raise Error(f"{name} is from PyTorch {torch.__version__}, but 2.10 or later is needed")
        if not tensor.is_cpu:
            raise Error(f"{name} must be on the CPU, but is on '{tensor.device}'")
        if tensor.layout != torch.strided or tensor.is_nested:
            raise Error(f"{name} must be a dense tensor")
        if not _arrays.has_memory(tensor):
            raise Error(f"{name} has no memory that a kernel could read")
        if tensor.requires_grad and torch.is_grad_enabled():
            raise Error(f"{name} requires a gradient: detach it, or call under torch.no_grad()")
        if _arrays.has_tangent(tensor):
            raise Error(f"{name} has a tangent, which would be lost: pass its primal")
        _check_dtype(tensor.dtype, parameter)
        if is_written and _repeats_elements(tensor.shape, tensor.stride()):
            raise _refuse_write(parameter, "is a broadcast, or overlaps itself")
        self.tensor, self.packed = tensor, _arrays.pack_tensor(tensor)

    @property
    def array(self) -> np.ndarray[Any, Any]:
        return _arrays.view_memory(self.tensor)

    def write_back(self) -> Any:
        if self.packed.data_ptr() != self.tensor.data_ptr():
            self.tensor.copy_(self.packed)
        return self.tensor
