"""The two ways in from PyTorch, which share the table in `rules`."""

from .compiler import backend
from .exported import from_torch

__all__ = ["backend", "from_torch"]
