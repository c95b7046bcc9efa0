"""Loads a model into each peer, in a worker."""

import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy

from gk_bench.models.model import Model


def load_inputs(model: Model) -> dict[str, Any]:
    return {name: numpy.load(file) for name, file in model.inputs.items()}


class OnnxRuntime:
    def __init__(self, model: Model, threads: int, optimise: bool = True) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The call below is too late for its import.
        ort = self.ort = importlib.import_module("onnxruntime")
        ort.disable_telemetry_events()
        ort.set_default_logger_severity(3)  # Errors only.
        self.version = f"ONNX Runtime {ort.__version__}"
        options, levels = ort.SessionOptions(), ort.GraphOptimizationLevel
        options.intra_op_num_threads = threads
        if optimise:
            options.graph_optimization_level = levels.ORT_ENABLE_ALL
            for symbol, size in model.sizes.items():
                options.add_free_dimension_override_by_name(symbol, size)
        else:
            options.graph_optimization_level = levels.ORT_DISABLE_ALL
            # Otherwise its 8-bit products can saturate.
            options.add_session_config_entry("session.x64quantprecision", "1")
        self.session = ort.InferenceSession(model.file, options, ["CPUExecutionProvider"])
        self.inputs, self.output_names = load_inputs(model), list(model.outputs)

    def run(self) -> dict[str, Any]:
        return dict(zip(self.output_names, self.session.run(self.output_names, self.inputs)))

    def prepare(self) -> Callable[[], Any]:
        """The call writes into the same buffers each time, as gk-run's does."""
        bound, allocate = self.session.io_binding(), self.ort.OrtValue.ortvalue_from_shape_and_type
        for name, result in self.run().items():
            bound.bind_ortvalue_output(name, allocate(result.shape, result.dtype))
        for name, array in self.inputs.items():
            bound.bind_cpu_input(name, array)
        return lambda: self.session.run_with_iobinding(bound)


class OpenVino:
    def __init__(self, model: Model, threads: int) -> None:
        # Importing OpenVINO sends usage data, unless this package cannot be imported.
        sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
        openvino = importlib.import_module("openvino")
        self.version = f"OpenVINO {openvino.__version__.partition('-')[0]}"
        self.inputs = load_inputs(model)
        core = openvino.Core()
        graph = core.read_model(model.file)
        graph.reshape({name: openvino.PartialShape(x.shape) for name, x in self.inputs.items()})
        properties = {
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_PRECISION_HINT": "f32",  # It would choose bf16 or f16 where it can.
            "INFERENCE_NUM_THREADS": threads,
        }
        self.request = core.compile_model(graph, "CPU", properties).create_infer_request()

    def prepare(self) -> Callable[[], Any]:
        """The request keeps its inputs, so the call copies nothing in or out."""
        self.request.infer(self.inputs)
        return lambda: self.request.infer(share_outputs=True)
