"""The table from ATen ops to gk ops. Importing a family adds its rows."""

from . import (
    elementwise,
    factory,
    flash,
    gradient,
    indexing,
    layer,
    recurrence,
    reduction,
    resampling,
    runs,
    selection,
    shape,
    spectrum,
    storage,
)
from .table import RULES

__all__ = [
    "RULES",
    "elementwise",
    "factory",
    "flash",
    "gradient",
    "indexing",
    "layer",
    "recurrence",
    "reduction",
    "resampling",
    "runs",
    "selection",
    "shape",
    "spectrum",
    "storage",
]
