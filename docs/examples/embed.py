"""Compares sentences with MiniLM: embed.py FOLDER SENTENCE..."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer


def embed(model: Path, sentences: list[str]) -> np.ndarray:
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))
    tokenizer.enable_padding()
    encodings = tokenizer.encode_batch(sentences)
    inputs = {
        "input_ids": np.array([encoding.ids for encoding in encodings], np.int64),
        "attention_mask": np.array([encoding.attention_mask for encoding in encodings], np.int64),
        "token_type_ids": np.array([encoding.type_ids for encoding in encodings], np.int64),
    }
    with tempfile.TemporaryDirectory() as folder:
        command = ["gk-run", str(model / "onnx/model.onnx")]
        for name, value in inputs.items():
            np.save(f"{folder}/{name}.npy", value)
            command += ["--input", f"{name}={folder}/{name}.npy"]
        subprocess.run([*command, "--output", f"last_hidden_state={folder}/states.npy"], check=True)
        states = np.load(f"{folder}/states.npy")
    sums = (states * inputs["attention_mask"][..., None]).sum(axis=1)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    embeddings = embed(Path(sys.argv[1]), sys.argv[2:])
    for cosine, sentence in zip(embeddings @ embeddings[0], sys.argv[2:]):
        print(f"{cosine:6.3f}  {sentence}")
