"""The interface of `onnx.backend`, through which the standard's own tests can run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.backend import base

from ._session import InferenceSession


class BackendRep(base.BackendRep):  # type: ignore[misc]
    def __init__(self, session: InferenceSession) -> None:
        self.session = session

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Takes a dict, a list in the order of the model's inputs, or the only input."""
        if not isinstance(inputs, Mapping):
            listed = inputs if isinstance(inputs, list | tuple) else [inputs]
            inputs = dict(zip([x.name for x in self.session.get_inputs()], listed, strict=True))
        names = [output.name for output in self.session.get_outputs()]
        return base.namedtupledict("Outputs", names)(*self.session.run(None, inputs))


class Backend(base.Backend):  # type: ignore[misc]
    @classmethod
    def supports_device(cls, device: str) -> bool:
        return device.partition(":")[0] == "CPU"

    @classmethod
    def prepare(cls, model: Any, device: str = "CPU", **kwargs: Any) -> BackendRep:
        """The model is a ModelProto, its bytes or a path. The options are `compile`'s."""
        if not cls.supports_device(device):
            raise ValueError(f"the device is '{device}', but must be CPU")
        source = model.SerializeToString() if isinstance(model, onnx.ModelProto) else model
        # The standard's runner passes its tolerances along.
        options = {key: value for key, value in kwargs.items() if key not in ("rtol", "atol")}
        return BackendRep(InferenceSession(source, **options))

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Sequence[Any],
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """In the opset `opset_version`, or else in the newest that onnx has."""
        feeds = dict(zip(filter(None, node.input), map(np.asarray, inputs), strict=True))
        declared = [
            helper.make_tensor_value_info(name, numpy_helper.from_array(x).data_type, x.shape)
            for name, x in feeds.items()
        ]
        results = [helper.make_empty_tensor_value_info(name) for name in node.output if name]
        version = kwargs.pop("opset_version", onnx.defs.onnx_opset_version())
        opsets = [helper.make_opsetid("", version)]
        opsets += [helper.make_opsetid(node.domain, 1)] if node.domain else []
        graph = helper.make_graph([node], "node", declared, results)
        model = helper.make_model(graph, opset_imports=opsets)
        return cls.prepare(model, device, **kwargs).run(feeds)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
