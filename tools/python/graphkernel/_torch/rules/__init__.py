"""The table from ATen ops to gk ops. Importing a family adds its rows."""

from . import elementwise, factory, indexing, layer, reduction, resampling, shape
from .table import RULES

__all__ = [
    "RULES",
    "elementwise",
    "factory",
    "indexing",
    "layer",
    "reduction",
    "resampling",
    "shape",
]
