"""A graph that is rewritten for a target."""

import json
import os
from typing import Any, Unpack

from . import _arrays, _dtypes, _native
from ._compile import Options, Path, Program, name_source, spell_options
from ._model import bind_inputs


class IllegalError(_native.Error):
    """Some ops have no legal form. `report` says which, and what would cure that."""

    report: dict[str, Any]


class LegalGraph:
    """What `legalize` returns. `report` lists the ops that fall back to the host."""

    def __init__(self, handle: "_native.LegalHandle", report: dict[str, Any]) -> None:
        self._handle = handle
        self.report = report

    def ir(self, *, elide: bool = False) -> str:
        """The graph as MLIR, cut into parts if any op falls back. `elide` leaves weights out."""
        return _native.print_legal(self._handle, elide)

    def picture(self) -> str:
        """The target's parts and the host's ops, for Graphviz."""
        return _native.draw_legal(self._handle)

    def save(self, path: Path) -> None:
        """Writes it in the target's format, as gk-compile does."""
        _native.save_legal(self._handle, os.fsencode(path))

    def check(self, *args: Any, **kwargs: Any) -> None:
        """Compares it with the source on these inputs. The error names the first op that drifts."""
        given = bind_inputs(list(_native.list_legal_inputs(self._handle)), args, kwargs)
        arrays = [
            each if _arrays.is_torch_tensor(each) else _arrays.to_array(each) for each in given
        ]
        _native.check_legal(
            self._handle,
            tuple(
                (_dtypes.DType(array.dtype).mlir, tuple(array.shape), _arrays.get_bytes(array))
                for array in arrays
            ),
        )


def legalize(source: Path | Program, **options: Unpack[Options]) -> LegalGraph:
    """Rewrites a graph into the ops that `target` runs. The arguments are those of `compile`."""
    settings = spell_options(options)
    if options.get("target") is None:
        raise TypeError("legalize needs a target")
    if isinstance(source, Program):
        outcome, report = _native.legalize_graph(source._graph._handle, settings)
    else:
        outcome, report = _native.legalize_file(settings, *name_source(source))
    if isinstance(outcome, str):
        error = IllegalError(outcome)
        error.report = json.loads(report)
        raise error
    return LegalGraph(outcome, json.loads(report))
