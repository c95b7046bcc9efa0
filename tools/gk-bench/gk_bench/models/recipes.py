"""The process that makes one built-in model. `catalog` says which recipe, with which arguments."""

import importlib
import json
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy
import torch
from torch import Tensor, nn

from gk_bench.models.unet import UNet

Inputs = dict[str, Tensor]


def save(file: Path, network: nn.Module, inputs: Inputs, *, dynamo: bool) -> Inputs:
    torch.onnx.export(
        network.eval(),
        tuple(inputs.values()),
        str(file),
        input_names=[*inputs],
        opset_version=18 if dynamo else 17,
        dynamo=dynamo,
        external_data=False,
    )
    return inputs


def load_weights(class_name: str, repository: str) -> Any:
    loader = getattr(importlib.import_module("transformers"), class_name)
    return loader.from_pretrained(repository, dtype=torch.float32)


def draw_tokens(count: int) -> Tensor:
    return torch.randint(1000, 20000, (1, count))


def draw_sentence(length: int) -> Inputs:
    """Its last eighth is padding, so that the mask matters."""
    mask = torch.ones(1, length, dtype=torch.int64)
    mask[:, -(length // 8) :] = 0
    return {"input_ids": draw_tokens(length), "attention_mask": mask}


class HiddenState(nn.Module):
    def __init__(self, encoder: nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, *inputs: Tensor) -> Tensor:
        return self.encoder(*inputs).last_hidden_state


class NextToken(nn.Module):
    """Takes and gives the cache as plain tensors: a key and a value for each layer."""

    def __init__(self, decoder: nn.Module) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, tokens: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        from transformers import DynamicCache

        cache = DynamicCache()
        for index, (key, value) in enumerate(zip(past[::2], past[1::2])):
            cache.update(key, value, index)
        answer = self.decoder(tokens, past_key_values=cache, use_cache=True, logits_to_keep=1)
        results = [answer.logits]
        for layer in cache.layers:
            results += [layer.keys, layer.values]
        return tuple(results)


class Lstm(nn.LSTM):
    def forward(self, steps: Tensor) -> Tensor:
        return super().forward(steps)[0]


def published_encoder(file: Path, repository: str, length: int) -> Inputs:
    from huggingface_hub import hf_hub_download

    shutil.copyfile(hf_hub_download(repository, "onnx/model.onnx"), file)
    sentence = draw_sentence(length)
    return sentence | {"token_type_ids": torch.zeros_like(sentence["input_ids"])}


def text_encoder(file: Path, repository: str, length: int) -> Inputs:
    network = HiddenState(load_weights("AutoModel", repository))
    return save(file, network, draw_sentence(length), dynamo=True)


def speech_encoder(file: Path, repository: str, bands: int, frames: int) -> Inputs:
    network = HiddenState(load_weights("AutoModel", repository).encoder)
    return save(file, network, {"input_features": torch.randn(1, bands, frames)}, dynamo=True)


def text_decoder(file: Path, repository: str, length: int, cached: int) -> Inputs:
    network = NextToken(load_weights("AutoModelForCausalLM", repository))
    inputs = {"input_ids": draw_tokens(length)}
    if cached:
        _, *past = network(draw_tokens(cached))
        for index, tensor in enumerate(past):
            inputs[f"{'value' if index % 2 else 'key'}{index // 2}"] = tensor.contiguous()
    return save(file, network, inputs, dynamo=True)


def save_for_images(file: Path, network: nn.Module, side: int) -> Inputs:
    # Random weights need true batch statistics, or the activations shrink to nothing.
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 1.0
    network.train()
    network(torch.randn(4, 3, side, side))
    return save(file, network, {"image": torch.randn(1, 3, side, side)}, dynamo=False)


def classifier(file: Path, architecture: str, side: int) -> Inputs:
    from torchvision.models import get_model

    return save_for_images(file, get_model(architecture), side)


def unet(file: Path, side: int) -> Inputs:
    return save_for_images(file, UNet(), side)


def lstm(file: Path, steps: int, features: int, hidden: int) -> Inputs:
    network = Lstm(features, hidden, num_layers=2, bidirectional=True)
    return save(file, network, {"x": torch.randn(steps, 1, features)}, dynamo=False)


def make(file: str, recipe: str, arguments: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    with torch.no_grad():
        inputs = globals()[recipe](Path(file), **arguments)
    arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
    numpy.savez(Path(file).with_suffix(".npz"), **arrays)


if __name__ == "__main__":
    make(**json.load(sys.stdin))
