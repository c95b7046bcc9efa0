"""Exports a Llama model to ONNX, with a cache of fixed size: export.py MODEL_FOLDER OUTPUT_FOLDER

One call takes any number of `tokens`, which follow the `start` tokens that the cache holds. It
gives the `logits` of the next token, and the cache with the new keys and values written into it.
"""

import json
import sys
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
import safetensors
from onnx import TensorProto, helper, numpy_helper

ROOM = 1024
"""The most tokens that the cache holds."""

TYPES = {"BF16": ml_dtypes.bfloat16, "F16": np.float16, "F32": np.float32}


class Exporter:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.heads: int = self.config["num_attention_heads"]
        self.groups: int = self.config["num_key_value_heads"]
        self.width: int = self.config["hidden_size"] // self.heads
        self.nodes: list[onnx.NodeProto] = []
        self.constants = {
            name: np.frombuffer(part["data"], TYPES[part["dtype"]])
            .reshape(part["shape"])
            .astype(np.float32)
            for name, part in safetensors.deserialize((folder / "model.safetensors").read_bytes())
        }

    def add(self, op: str, *operands: Any, result: str = "", **attributes: Any) -> str:
        """An operand is a name, or a constant."""
        names = []
        for operand in operands:
            if not isinstance(operand, str):
                self.constants[name := f"constant{len(self.constants)}"] = np.asarray(operand)
                operand = name
            names.append(operand)
        result = result or f"{op}{len(self.nodes)}"
        self.nodes.append(helper.make_node(op, names, [result], result, **attributes))
        return result

    def project(self, x: str, layer: str, result: str = "") -> str:
        return self.add("MatMul", x, self.add("Transpose", f"{layer}.weight"), result=result)

    def normalise(self, x: str, layer: str) -> str:
        epsilon = self.config["rms_norm_eps"]
        return self.add("RMSNormalization", x, f"{layer}.weight", epsilon=epsilon)

    def place_tokens(self) -> None:
        """Makes what all layers share: `end`, `positions`, `mask`, `cos` and `sin`."""
        add = self.add
        end = add("Add", "start", add("Shape", "tokens", start=1), result="end")
        places = add("Range", add("Squeeze", "start"), add("Squeeze", end), 1)
        add("Unsqueeze", places, [0], result="positions")
        keys = add("Range", 0, add("Squeeze", end), 1)
        is_ahead = add("Greater", keys, add("Unsqueeze", places, [1]))
        add("Where", is_ahead, np.float32(-np.inf), np.float32(0), result="mask")
        rates = self.config["rope_theta"] ** (-np.arange(0, self.width, 2) / self.width)
        angles = np.outer(np.arange(ROOM), rates)
        self.constants["cos"] = np.cos(angles).astype(np.float32)
        self.constants["sin"] = np.sin(angles).astype(np.float32)

    def attend(self, x: str, layer: str, number: int) -> str:
        add = self.add

        def split(name: str, heads: int) -> str:
            y = add("Reshape", self.project(x, f"{layer}.{name}"), [1, -1, heads, self.width])
            return add("Transpose", y, perm=[0, 2, 1, 3])

        def rotate(y: str) -> str:
            return add("RotaryEmbedding", y, "cos", "sin", "positions")

        def remember(cache: str, y: str) -> str:
            written = add("TensorScatter", cache, y, "start", result=f"new_{cache}")
            return add("Unsqueeze", add("Slice", written, [0], "end", [2]), [2])

        keys = remember(f"keys{number}", rotate(split("k_proj", self.groups)))
        values = remember(f"values{number}", split("v_proj", self.groups))
        queries = add("Mul", rotate(split("q_proj", self.heads)), np.float32(self.width**-0.5))
        by_group = [1, self.groups, self.heads // self.groups, -1, self.width]
        keys = add("Transpose", keys, perm=[0, 1, 2, 4, 3])
        scores = add("MatMul", add("Reshape", queries, by_group), keys)
        y = add("MatMul", add("Softmax", add("Add", scores, "mask")), values)
        y = add("Transpose", y, perm=[0, 3, 1, 2, 4])
        return self.project(add("Reshape", y, [1, -1, self.heads * self.width]), f"{layer}.o_proj")

    def feed_forward(self, x: str, layer: str) -> str:
        gate = self.add("Swish", self.project(x, f"{layer}.gate_proj"))
        y = self.add("Mul", gate, self.project(x, f"{layer}.up_proj"))
        return self.project(y, f"{layer}.down_proj")

    def build(self) -> onnx.ModelProto:
        add, layers = self.add, range(self.config["num_hidden_layers"])
        self.place_tokens()
        x = add("Gather", "model.embed_tokens.weight", "tokens")
        for number in layers:
            layer = f"model.layers.{number}"
            y = self.normalise(x, f"{layer}.input_layernorm")
            x = add("Add", x, self.attend(y, f"{layer}.self_attn", number))
            y = self.normalise(x, f"{layer}.post_attention_layernorm")
            x = add("Add", x, self.feed_forward(y, f"{layer}.mlp"))
        last = self.normalise(add("Gather", x, -1, axis=1), "model.norm")
        is_tied = "lm_head.weight" not in self.constants
        self.project(last, "model.embed_tokens" if is_tied else "lm_head", result="logits")

        declare, real = helper.make_tensor_value_info, TensorProto.FLOAT
        caches = [f"{kind}{number}" for number in layers for kind in ("keys", "values")]
        shape = [1, self.groups, ROOM, self.width]
        inputs = [
            declare("tokens", TensorProto.INT64, [1, "count"]),
            declare("start", TensorProto.INT64, [1]),
            *(declare(cache, real, shape) for cache in caches),
        ]
        outputs = [
            declare("logits", real, [1, self.config["vocab_size"]]),
            *(declare(f"new_{cache}", real, shape) for cache in caches),
        ]
        weights = [numpy_helper.from_array(x, name) for name, x in self.constants.items()]
        graph = helper.make_graph(self.nodes, "decoder", inputs, outputs, weights)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 24)], ir_version=11)


def write_vocabulary(tokenizer: Path, path: Path) -> None:
    """For each token, its length in one byte and then its bytes."""
    # The tokenizer spells a byte as itself if that is printable, and the others from 256 on.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    spelt = {chr(byte): byte for byte in printable} | {
        chr(256 + n): b for n, b in enumerate(others)
    }
    numbers = json.loads(tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
    tokens = [
        bytes(spelt[letter] for letter in token) for token in sorted(numbers, key=numbers.get)
    ]
    path.write_bytes(b"".join(bytes([len(token)]) + token for token in tokens))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    source, target = map(Path, sys.argv[1:])
    target.mkdir(parents=True, exist_ok=True)
    model = Exporter(source).build()
    onnx.save(model, target / "decoder.onnx")
    flags = [f"--overwrite=new_{cache.name}={cache.name}\n" for cache in model.graph.input[2:]]
    (target / "overwrites.txt").write_text("".join(flags))
    write_vocabulary(source / "tokenizer.json", target / "vocabulary.bin")
