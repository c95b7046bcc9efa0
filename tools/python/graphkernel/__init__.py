"""Compiles tensor graphs to fused CPU kernels, and calls them on NumPy arrays or torch tensors."""

# ruff: noqa: F403

from typing import Any as _Any

from . import _methods as _methods
from ._binding import IOBinding as IOBinding
from ._compile import Program as Program
from ._compile import compile as compile
from ._compile import load as load
from ._jit import Function as Function
from ._jit import jit as jit
from ._legal import IllegalError as IllegalError
from ._legal import LegalGraph as LegalGraph
from ._legal import legalize as legalize
from ._model import Model as Model
from ._native import Error as Error
from ._numpy import *
from ._ops import *
from ._session import InferenceSession as InferenceSession
from ._session_options import ExecutionMode as ExecutionMode
from ._session_options import GraphOptimizationLevel as GraphOptimizationLevel
from ._session_options import RunOptions as RunOptions
from ._session_options import SessionOptions as SessionOptions
from ._session_options import get_available_providers as get_available_providers
from ._session_options import get_device as get_device
from ._session_options import set_default_logger_severity as set_default_logger_severity
from ._tensor import Tensor as Tensor


def __getattr__(name: str) -> _Any:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    # Importing PyTorch takes seconds, and it may be absent.
    if name == "from_torch":
        from ._torch import from_torch

        return from_torch
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
