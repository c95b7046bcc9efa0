"""From a file, text or a traced graph to a model."""

import os
from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from . import _native
from ._graph import Graph
from ._model import Model

Path = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """Each is gk-run's flag of the same name. None is the same as leaving it out."""

    target: Path | None
    fallback: bool | None
    library: Path | Sequence[Path] | None
    threads: int | None
    entry: str | None
    dim: Mapping[str, int] | None
    override: str | Sequence[str] | None
    overwrite: Mapping[str, str] | None
    cpu: str | None
    fast_math: bool | None
    precision: str | None
    weights: str | None


def spell_options(options: Options) -> tuple[bytes, ...]:
    """The options as the C API takes them."""
    settings: list[str] = []
    for key, value in options.items():
        if key not in Options.__annotations__:
            raise TypeError(
                f"unknown option '{key}': expected {', '.join(Options.__annotations__)}"
            )
        if isinstance(value, Mapping):
            value = [f"{name}={size}" for name, size in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            if item is not None:
                settings.append(f"{key.replace('_', '-')}={_spell(item)}")
    return tuple(map(os.fsencode, settings))


def _spell(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return str(int(value) if isinstance(value, bool) else value)


class Program:
    """A graph that is not compiled yet."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def ir(self, *, elide: bool = False) -> str:
        """The graph as MLIR. `elide` leaves the large constants out."""
        return _native.print_graph(self._graph._handle, elide)

    def __str__(self) -> str:
        return self.ir()


def name_source(source: Path) -> tuple[bytes, ...]:
    """A file's path, or a name and the text that stands for a file."""
    if isinstance(source, str) and ("\n" in source or "func.func" in source):
        return b"<text>.mlir", source.encode()
    return (os.fsencode(source),)


def compile_graph(graph: Graph, options: Options, *, consume: bool = False) -> Model:
    """With `consume`, constants are freed once they are packed, so neither can be printed again."""
    return Model(_native.compile_graph(graph._handle, spell_options(options), consume))


def compile(source: Path | Program, **options: Unpack[Options]) -> Model:
    """Compiles a graph that gk-run reads, MLIR text, or what `from_torch` gives.

    Args:
        source: A path, or a string with a line break or `func.func` in it, which is MLIR.
        target: The profile to expand for, built in or in a file.
        fallback: Leaves the ops that the target cannot run to the host.
        library: Files of expander templates.
        threads: The most that a kernel uses. By default, one for each core.
        entry: The function, if there are several.
        dim: Values for an ONNX model's named sizes.
        override: Inputs of an ONNX model that have an initializer, and that each call will give.
            "seed" adds an input that seeds its random ops.
        overwrite: For outputs of an ONNX model, the input that each is written into.
        cpu: The processor to generate code for, such as "haswell".
        fast_math: Allows contraction and reciprocals.
        precision: "bf16" rounds the factors of matrix products and convolutions.
        weights: "int8" or "int4" quantises the weights of matrix products.
    """
    if isinstance(source, Program):
        return compile_graph(source._graph, options)
    return Model(_native.compile_file(spell_options(options), *name_source(source)))


def load(path: Path, *, threads: int | None = None) -> Model:
    """Maps what `Model.save` wrote. The file holds machine code, so load only what you trust."""
    return Model(_native.load_model(spell_options({"threads": threads}), os.fsencode(path)))
