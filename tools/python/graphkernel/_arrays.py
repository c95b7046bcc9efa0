"""The arrays and tensors of other packages."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__") or isinstance(value, np.generic)


def to_array(value: Any) -> np.ndarray[Any, Any]:
    """A NumPy array of the same memory, if that can be had."""
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def pack_array(array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """The array if it is row-major, aligned and in this machine's byte order, or else a copy."""
    return np.require(array, array.dtype.newbyteorder("="), ["C_CONTIGUOUS", "ALIGNED"])


def pack_tensor(tensor: Any) -> Any:
    """The same for a tensor of PyTorch, which may also be a lazy negation or conjugation."""
    packed = tensor.detach().resolve_conj().resolve_neg().contiguous()
    return packed.clone() if packed.data_ptr() % packed.element_size() else packed


def view_memory(tensor: Any) -> np.ndarray[Any, Any]:
    """An array of untyped elements at the addresses of a tensor's."""
    size = tensor.element_size()
    layout = {
        "version": 3,
        "data": (tensor.data_ptr(), True),
        "typestr": f"|V{size}",
        "shape": tuple(tensor.shape),
        "strides": tuple(stride * size for stride in tensor.stride()),
    }
    return (
        np.asarray(SimpleNamespace(__array_interface__=layout)) if tensor.numel() else np.empty(0)
    )


def get_bytes(value: Any) -> np.ndarray[Any, Any]:
    """The elements of an array or a tensor, in row-major order."""
    if not is_torch_tensor(value):
        return pack_array(value).reshape(-1).view(np.uint8)
    flat = pack_tensor(value.cpu()).as_strided([value.numel()], [1])
    result: np.ndarray[Any, Any] = flat.view(sys.modules["torch"].uint8).numpy()
    return result
