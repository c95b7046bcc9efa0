"""NumPy's own functions on traced tensors. Importing a family's module registers its functions."""

# ruff: noqa: F401

from . import (
    creation,
    elementwise,
    fft,
    joining,
    linalg,
    lookups,
    reductions,
    shapes,
    signal,
    sorting,
    statistics,
)
