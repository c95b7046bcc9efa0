"""ONNX Runtime's way to run a model."""

import json
import logging
import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Unpack, cast

import numpy as np

from . import _arrays, _dtypes, _native
from ._binding import IOBinding
from ._compile import Options, Path, spell_options
from ._model import Model
from ._native import Error
from ._session_options import CPU, IGNORED_KEYWORDS, SessionOptions

log = logging.getLogger("graphkernel")

# By the number of each in ONNX's TensorProto.
_ELEMENTS = {1: "float", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64"}
_ELEMENTS |= {8: "string", 9: "bool", 10: "float16", 11: "double", 12: "uint32", 13: "uint64"}
_ELEMENTS |= {14: "complex64", 15: "complex128", 16: "bfloat16"}
_UNREADABLE = "tensor(undefined)", "tensor(string)"
# A model that needs its inputs' shapes or values could otherwise fill the memory with versions.
_MOST_VERSIONS = 16
# The importer takes sizes and axes from no larger tensor.
_MOST_DECISIVE_BYTES = 4096

Feeds = Mapping[str, Any]


@dataclass(frozen=True)
class NodeArg:
    """An input or an output as the model declares it. A size is a number, a name or None."""

    name: str
    type: str
    shape: list[int | str | None]


def _get_dtype(declared: NodeArg) -> _dtypes.DType:
    element = declared.type.removeprefix("tensor(").removesuffix(")")
    return _dtypes.DType("float32" if element == "float" else element)


@dataclass(frozen=True)
class ModelMetadata:
    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


class _Reading(NamedTuple):
    """The model as a graph, or else why it is none, and the inputs whose elements shaped that."""

    source: "_native.SourceHandle | str"
    interface: dict[str, Any]
    decisive: tuple[str, ...]


class _Version(NamedTuple):
    model: Model
    inputs: list[str]
    # Where each output that was asked for is among the model's.
    places: list[int]


class _File:
    """A model's bytes, or a file that must stay as it was."""

    def __init__(self, model: Path | bytes) -> None:
        self.arguments: tuple[bytes, ...]
        if isinstance(model, bytes | bytearray | memoryview):
            self.arguments = b"<bytes>", bytes(model)
        else:
            self.arguments = (os.fsencode(os.path.abspath(model)),)
        self.identity = self.identify()

    def identify(self) -> Hashable:
        if len(self.arguments) > 1 or not os.path.isfile(self.arguments[0]):
            return None
        status = os.stat(self.arguments[0])
        return status.st_ino, status.st_size, status.st_mtime_ns

    def read(self, options: Options, given: Mapping[str, tuple[Any, bytes]]) -> _Reading:
        if self.identify() != self.identity:
            name = os.fsdecode(self.arguments[0])
            raise Error(f"{name}: these inputs need the file again, but it has changed")
        described = tuple((name, tuple(shape), data) for name, (shape, data) in given.items())
        outcome = _native.read_onnx((spell_options(options), *self.arguments), described)
        return _Reading(outcome[0], json.loads(outcome[1]), outcome[2])


class InferenceSession:
    """Runs an ONNX model, from a path or from bytes, as ONNX Runtime's class of this name does.

    The first `run` for each list of outputs compiles them, for any sizes. The keyword arguments
    after ONNX Runtime's own are those of `compile`.
    """

    def __init__(
        self,
        path_or_bytes: Path | bytes,
        sess_options: Any = None,
        providers: Sequence[Any] | None = None,
        provider_options: Any = None,
        **options: Unpack[Options],
    ) -> None:
        self._settings = sess_options or SessionOptions()
        own = {key: value for key, value in options.items() if key not in IGNORED_KEYWORDS}
        self._options = cast(Options, own)
        if (threads := self._settings.intra_op_num_threads) > 0:
            self._options.setdefault("threads", threads)
        self.set_providers(providers)
        self._file = _File(path_or_bytes)
        self._model_path = None if len(self._file.arguments) > 1 else os.fspath(path_or_bytes)
        self._fix_sizes(getattr(self._settings, "_sizes", {}))
        self._inputs = {each.name: each for each in self.get_inputs()}
        self._defaults = {each.name: each for each in self.get_overridable_initializers()}
        self._outputs = tuple(each.name for each in self.get_outputs())
        self._versions: dict[Hashable, _Version] = {}
        # What the versions depend on, besides the names of their inputs and outputs.
        self._needs_shapes = False
        self._decisive: list[str] = []

    def _fix_sizes(self, sizes: dict[str, int]) -> None:
        """ONNX Runtime ignores a name that the model lacks."""
        self._general = self._file.read(self._options, {})
        names = {size for each in self.get_inputs() for size in each.shape}
        if sizes := {name: size for name, size in sizes.items() if name in names}:
            self._options["dim"] = {**sizes, **(self._options.get("dim") or {})}
            self._general = self._file.read(self._options, {})

    def _describe(self, kind: str) -> list[NodeArg]:
        fixed = self._options.get("dim") or {}
        return [
            NodeArg(
                each["name"],
                f"tensor({_ELEMENTS.get(each['elem_type'], 'undefined')})",
                [fixed.get(size, size) for size in each["shape"]],
            )
            for each in self._general.interface[kind]
        ]

    def get_inputs(self) -> list[NodeArg]:
        return self._describe("input")

    def get_outputs(self) -> list[NodeArg]:
        return self._describe("output")

    def get_overridable_initializers(self) -> list[NodeArg]:
        return self._describe("initializer")

    def get_modelmeta(self) -> ModelMetadata:
        keys = "producer_name graph_name domain doc_string graph_doc_string model_version"
        facts = self._general.interface
        return ModelMetadata(*(facts[key] for key in [*keys.split(), "metadata_props"]))

    def get_session_options(self) -> Any:
        return self._settings

    def get_providers(self) -> list[str]:
        return [CPU]

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {CPU: {}}

    def set_providers(self, providers: Sequence[Any] | None, provider_options: Any = None) -> None:
        """As in ONNX Runtime, the CPU stands in for any that is not there."""
        names = [each if isinstance(each, str) else each[0] for each in providers or [CPU]]
        if CPU not in names:
            log.warning("the session runs on the CPU, and not on %s", ", ".join(names))

    def run(
        self, output_names: Sequence[str] | None, input_feed: Feeds, run_options: Any = None
    ) -> list[Any]:
        """Computes these outputs, or with None all, as NumPy arrays."""
        feeds = {name: self._convert(name, value) for name, value in input_feed.items()}
        wanted = tuple(output_names or self._outputs)
        version = self._versions.get(self._identify(wanted, feeds)) or self._compile(wanted, feeds)
        results = version.model(*[feeds[name] for name in version.inputs])
        results = results if isinstance(results, tuple) else (results,)
        outputs = [results[place] for place in version.places]
        return outputs if len(outputs) == len(results) else [x.copy() for x in outputs]

    def io_binding(self) -> IOBinding:
        return IOBinding(self)

    def run_with_iobinding(self, iobinding: IOBinding, run_options: Any = None) -> None:
        if not iobinding._outputs:
            raise Error("no output is bound")
        iobinding._receive(self.run(list(iobinding._outputs), iobinding._inputs))

    def _convert(self, name: str, value: Any) -> np.ndarray[Any, Any]:
        declared = self._inputs.get(name) or self._defaults.get(name)
        if declared is None and name in self._list_overrides():
            return _arrays.to_array(value)
        if declared is None:
            raise Error(f"there is no input '{name}': the inputs are ({', '.join(self._inputs)})")
        if declared.type in _UNREADABLE and isinstance(self._general.source, str):
            raise Error(self._general.source)
        if isinstance(value, np.ndarray):
            return value
        if _arrays.is_array(value):
            return _arrays.to_array(value)
        return np.array(value, _dtypes.to_numpy(_get_dtype(declared)))

    def _list_overrides(self) -> list[str]:
        names = self._options.get("override") or []
        return [names] if isinstance(names, str) else list(names)

    def _identify(self, wanted: tuple[str, ...], feeds: Feeds) -> Hashable:
        key = wanted, frozenset(feeds)
        if not self._needs_shapes:
            return key
        shapes = frozenset((name, array.shape) for name, array in feeds.items())
        values = [(name, feeds[name].tobytes()) for name in self._decisive if name in feeds]
        return key, shapes, *values

    def _compile(self, wanted: tuple[str, ...], feeds: Feeds) -> _Version:
        for name in wanted:
            if name not in self._outputs:
                listed = ", ".join(self._outputs)
                raise Error(f"there is no output '{name}': the outputs are ({listed})")
        if missing := [
            name for name in [*self._inputs, *self._list_overrides()] if name not in feeds
        ]:
            raise Error(f"the inputs ({', '.join(missing)}) are missing")
        for name, declared in self._inputs.items():
            if (dtype := _get_dtype(declared)) != feeds[name].dtype:
                raise Error(f"'{name}' must hold {dtype}, but holds {feeds[name].dtype.name}")
        # No lock, which a fork could inherit: threads that race here only compile twice.
        names = tuple(name.encode() for name in wanted)
        model = Model(_native.compile_outputs(self._read(feeds), names))
        order = [output.name for output in model.outputs]
        version = _Version(model, [x.name for x in model.inputs], list(map(order.index, wanted)))
        self._versions[self._identify(wanted, feeds)] = version
        for oldest in list(self._versions)[:-_MOST_VERSIONS]:
            self._versions.pop(oldest, None)
        return version

    def _read(self, feeds: Feeds) -> "_native.SourceHandle":
        """The most general graph to be had: for any sizes, for these, or for these values."""
        reading, options = self._general, self._options.copy()
        if overridden := [name for name in feeds if name in self._defaults]:
            options["override"] = sorted({*overridden, *self._list_overrides()})
            reading = self._file.read(options, {})
        if isinstance(reading.source, str):
            self._needs_shapes = True
            reading = self._file.read(options, {name: (x.shape, b"") for name, x in feeds.items()})
        if isinstance(reading.source, str):
            small = {name: x for name, x in feeds.items() if x.nbytes <= _MOST_DECISIVE_BYTES}
            data = {name: _arrays.pack_array(x).tobytes() for name, x in small.items()}
            given = {name: (x.shape, data.get(name, b"")) for name, x in feeds.items()}
            reading = self._file.read(options, given)
        if isinstance(reading.source, str):
            raise Error(reading.source)
        self._decisive = sorted({*self._decisive, *reading.decisive})
        return reading.source
