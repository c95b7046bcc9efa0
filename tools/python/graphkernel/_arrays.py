"""The arrays and tensors of other packages."""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

_DLPACK_CPU = 1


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
    """The array if it is row-major and in this machine's byte order, or else a copy."""
    return np.require(array, array.dtype.newbyteorder("="), ["C_CONTIGUOUS"])


def pack_tensor(tensor: Any) -> Any:
    """The same for a tensor of PyTorch, which may also be a lazy negation or conjugation."""
    return tensor.detach().resolve_conj().resolve_neg().contiguous()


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


def has_memory(value: Any) -> bool:
    """Whether `get_memory` can show the elements of this array or tensor."""
    if not is_torch_tensor(value):
        return isinstance(value, np.ndarray) or (
            hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == _DLPACK_CPU
        )
    torch = sys.modules["torch"]
    is_dense = value.is_cpu and value.layout == torch.strided and not value.is_nested
    is_wrapper = type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    return bool(is_dense and not is_wrapper and torch._C._has_storage(value))


def get_memory(value: Any) -> np.ndarray[Any, Any]:
    return view_memory(value) if is_torch_tensor(value) else to_array(value)


def has_derivative(tensor: Any) -> bool:
    """Whether autograd follows the tensor, backwards or forwards."""
    torch = sys.modules["torch"]
    return (tensor.requires_grad and torch.is_grad_enabled()) or has_tangent(tensor)


def has_tangent(tensor: Any) -> bool:
    return sys.modules["torch"].autograd.forward_ad.unpack_dual(tensor).tangent is not None


def get_bytes(value: Any) -> np.ndarray[Any, Any]:
    """The elements of an array or a tensor, in row-major order."""
    if not is_torch_tensor(value):
        return pack_array(value).reshape(-1).view(np.uint8)
    flat = pack_tensor(value.cpu()).as_strided([value.numel()], [1])
    result: np.ndarray[Any, Any] = flat.view(sys.modules["torch"].uint8).numpy()
    return result
