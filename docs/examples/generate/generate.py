"""Answers a question with the model that export.py wrote, by greedy decoding."""

import argparse
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import graphkernel
import numpy as np
from tokenizers import Tokenizer

CHAT = "<|im_start|>user\n{}<|im_end|>\n<|im_start|>assistant\n"


def load(folder: Path, weights: str | None) -> graphkernel.Model:
    flags = (folder / "overwrites.txt").read_text().split()
    pairs = {output: cache for _, output, cache in (flag.split("=") for flag in flags)}
    return graphkernel.compile(folder / "decoder.onnx", overwrite=pairs, weights=weights)


def make_caches(model: graphkernel.Model) -> list[np.ndarray]:
    return [np.zeros([size or 0 for size in x.shape], np.float32) for x in model.inputs[2:]]


def generate(model: graphkernel.Model, prompt: list[int]) -> Iterator[int]:
    """Goes on until the cache is full."""
    caches = make_caches(model)
    tokens, start = prompt, 0
    while start + len(tokens) <= caches[0].shape[2]:
        logits = model(np.array([tokens]), np.array([start]), *caches)[0]
        start += len(tokens)
        tokens = [int(logits.argmax())]
        yield tokens[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="the folder of tokenizer.json")
    parser.add_argument("exported", type=Path, help="the folder of decoder.onnx")
    parser.add_argument("question")
    parser.add_argument("--weights", choices=["int8", "int4"])
    parser.add_argument("--most", type=int, help="the most tokens of the answer")
    parser.add_argument("--prompt", action="store_true", help="only print the prompt's tokens")
    options = parser.parse_args()

    tokenizer = Tokenizer.from_file(str(options.model / "tokenizer.json"))
    prompt = tokenizer.encode(CHAT.format(options.question)).ids
    if options.prompt:
        print(*prompt)
        return
    model = load(options.exported, options.weights)
    answer, began = [], time.perf_counter()
    for token in generate(model, prompt):
        answer.append(token)
        if token == tokenizer.token_to_id("<|im_end|>") or len(answer) == options.most:
            break
    print(tokenizer.decode(answer))
    print(f"{len(answer) / (time.perf_counter() - began):.0f} tokens a second", file=sys.stderr)


if __name__ == "__main__":
    main()
