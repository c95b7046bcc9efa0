"""Times the exported model beside ONNX Runtime and llama.cpp, in tokens a second.

Needs: pip install onnxruntime onnx_ir gguf, and llama-bench and llama-quantize on the PATH.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from export import ROOM, Exporter

PROMPT, STEPS = 256, 64
THREADS = len(os.sched_getaffinity(0))
# The bytes of a weight in GraphKernel, and the nearest format of llama.cpp.
FORMATS = {"f32": (4, "F32"), "int8": (1 + 4 / 32, "Q8_0"), "int4": (0.5 + 4 / 32, "Q4_0")}
GGUF_NAMES = {
    "model.layers": "blk", "model.embed_tokens": "token_embd", "model.norm": "output_norm",
    "input_layernorm": "attn_norm", "post_attention_layernorm": "ffn_norm",
    "self_attn.o_proj": "attn_output", "self_attn.": "attn_", "mlp.": "ffn_", "_proj": "",
}  # fmt: skip

Rates = tuple[float, float]


def time_call(call: Callable[..., Any], *arguments: Any) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def find_rates(step: Callable[[np.ndarray, np.ndarray], Any]) -> Rates:
    tokens = np.arange(100, 100 + PROMPT)[None]
    prompts = [time_call(step, tokens, np.array([0])) for _ in range(4)]
    steps = [time_call(step, tokens[:, :1], np.array([PROMPT + n])) for n in range(STEPS)]
    return PROMPT / statistics.median(prompts[1:]), 1 / statistics.median(steps)


def time_graphkernel(folder: Path, kind: str) -> Rates:
    from generate import load, make_caches

    model = load(folder, None if kind == "f32" else kind)
    caches = make_caches(model)
    return find_rates(lambda tokens, start: model(tokens, start, *caches))


def time_onnxruntime(folder: Path, kind: str) -> Rates:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(folder / f"onnxruntime-{kind}.onnx", options)
    binding = session.io_binding()
    binding.bind_output("logits")
    caches = {x.name: np.zeros(x.shape, np.float32) for x in session.get_inputs()[2:]}
    for name, cache in caches.items():
        value = onnxruntime.OrtValue.ortvalue_from_numpy(cache)
        binding.bind_ortvalue_input(name, value)
        binding.bind_ortvalue_output(f"new_{name}", value)

    def step(tokens: np.ndarray, start: np.ndarray) -> None:
        binding.bind_cpu_input("tokens", tokens)
        binding.bind_cpu_input("start", start)
        session.run_with_iobinding(binding)

    return find_rates(step)


def time_llama_cpp(folder: Path, kind: str) -> Rates:
    def run(*flags: Any) -> float:
        command = ["llama-bench", "-m", folder / f"{kind}.gguf", "-t", THREADS, "-r", 3, *flags]
        printed = subprocess.check_output(
            [*map(str, command), "-o", "json"], stderr=subprocess.PIPE
        )
        return float(statistics.median(json.loads(printed)[0]["samples_ts"]))

    return run("-p", PROMPT, "-n", 0), run("-p", 0, "-n", STEPS, "-d", PROMPT)


def measure_bandwidth() -> float:
    import graphkernel

    data = np.ones((1 << 17, 1024), np.float32)
    add_rows = graphkernel.jit(lambda x: x.sum(axis=1))
    return data.nbytes / statistics.median(time_call(add_rows, data) for _ in range(15))


def write_for_onnxruntime(exporter: Exporter, folder: Path) -> None:
    """Its quantisers take only a weight that a product reads directly."""
    import onnx
    from onnxruntime.quantization import matmul_nbits_quantizer, quantize_dynamic

    model = onnx.load(folder / "decoder.onnx")
    for node in [node for node in model.graph.node if node.input[0].endswith(".weight")]:
        if node.op_type == "Transpose":
            turned = exporter.constants[node.input[0]].T
            model.graph.initializer.append(onnx.numpy_helper.from_array(turned, node.output[0]))
            model.graph.node.remove(node)
    used = {name for node in model.graph.node for name in node.input}
    kept = [weight for weight in model.graph.initializer if weight.name in used]
    model.graph.CopyFrom(
        onnx.helper.make_graph(
            model.graph.node, "peer", model.graph.input, model.graph.output, kept
        )
    )
    onnx.save(model, plain := folder / "onnxruntime-f32.onnx")
    quantize_dynamic(plain, folder / "onnxruntime-int8.onnx", op_types_to_quantize=["MatMul"])
    quantizer = matmul_nbits_quantizer.MatMulNBitsQuantizer(
        model, block_size=32, is_symmetric=True, accuracy_level=4
    )
    quantizer.process()
    onnx.save(quantizer.model.model, folder / "onnxruntime-int4.onnx")


def write_for_llama_cpp(exporter: Exporter, folder: Path) -> None:
    """Only for timing: the files have no vocabulary."""
    import gguf

    config, writer = exporter.config, gguf.GGUFWriter(folder / "f32.gguf", "llama")
    writer.add_context_length(ROOM)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(exporter.heads)
    writer.add_head_count_kv(exporter.groups)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")
    for name, weight in exporter.constants.items():
        for ours, theirs in GGUF_NAMES.items():
            name = name.replace(ours, theirs)
        writer.add_tensor(name, weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    for kind, (_, name) in list(FORMATS.items())[1:]:
        files = [folder / "f32.gguf", folder / f"{kind}.gguf"]
        subprocess.run(["llama-quantize", "--pure", *files, name], check=True, capture_output=True)


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, so that no spinning threads are left."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the folder of model.safetensors")
    parser.add_argument("exported", type=Path, help="the folder of decoder.onnx")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    exporter, folder = Exporter(options.model), options.exported
    if not (folder / "int4.gguf").exists():
        apart(write_for_onnxruntime, exporter, folder)
        write_for_llama_cpp(exporter, folder)

    weights = sum(weight.size for weight in exporter.constants.values())
    per_token = 2 * 4 * exporter.config["num_hidden_layers"] * exporter.groups * exporter.width
    print(
        "Prompt / decoding for GraphKernel, ONNX Runtime and llama.cpp, and the limit of decoding"
    )
    for kind, (weight_bytes, _) in FORMATS.items():
        timers, rounds, bandwidths = (time_graphkernel, time_onnxruntime, time_llama_cpp), [], []
        for _ in range(options.rounds):
            rounds.append([apart(timer, folder, kind) for timer in timers])
            bandwidths.append(apart(measure_bandwidth))
        rates = [f"{prompt:.0f} / {step:.0f}" for prompt, step in np.median(rounds, axis=0)]
        step_bytes = weights * weight_bytes + per_token * (PROMPT + STEPS / 2)
        print(kind, *rates, f"{statistics.median(bandwidths) / step_bytes:.0f}", sep=" | ")


if __name__ == "__main__":
    main()
