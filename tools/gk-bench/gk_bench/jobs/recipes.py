"""Each job as its users write it. A recipe gives a function that does the job once."""

import importlib
from collections.abc import Callable
from typing import Any

import torch
from torch import nn
from torch.nn import functional

# torch.compile with a back end, or for eager PyTorch a function that changes nothing.
Compile = Callable[[Any], Any]
Run = Callable[[], dict[str, torch.Tensor]]


def bert_lengths(compile: Compile) -> Run:
    bert = importlib.import_module("transformers.models.bert.modeling_bert")
    layer = compile(bert.BertLayer(bert.BertConfig(attn_implementation="sdpa")).eval())
    inputs = [torch.randn(1, length, 768) for length in range(16, 296, 4)]
    return torch.no_grad()(lambda: {f"length {x.shape[1]}": layer(x)[0] for x in inputs})


def minilm(compile: Compile) -> Run:
    kind = importlib.import_module("transformers").AutoModel
    model = compile(kind.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").eval())
    ids, mask = torch.randint(1000, 20000, (1, 128)), (torch.arange(128) < 120).long()[None]
    return torch.no_grad()(lambda: dict(model(input_ids=ids, attention_mask=mask)))


def distilgpt2_generate(compile: Compile) -> Run:
    kind = importlib.import_module("transformers").AutoModelForCausalLM
    model = kind.from_pretrained("distilbert/distilgpt2").eval()
    model.forward = compile(model.forward)
    ids = torch.randint(1000, 20000, (1, 16))
    options = {"min_new_tokens": 32, "max_new_tokens": 32, "do_sample": False, "pad_token_id": 0}
    options |= {"return_dict_in_generate": True, "output_logits": True}

    def run() -> dict[str, torch.Tensor]:
        output = model.generate(ids, attention_mask=torch.ones_like(ids), **options)
        return {"tokens": output.sequences, "last logits": output.logits[-1]}

    return run


def resnet50(compile: Compile) -> Run:
    model = compile(importlib.import_module("torchvision.models").resnet50().eval())
    image = torch.randn(1, 3, 224, 224)
    return torch.no_grad()(lambda: {"logits": model(image)})


def train(
    compile: Compile, model: nn.Module, optimiser: Any, x: torch.Tensor, labels: torch.Tensor
) -> Run:
    """The model and the loss are compiled, with their gradients. The optimiser is PyTorch's."""
    get_loss = compile(lambda: functional.cross_entropy(model(x).flatten(0, -2), labels.flatten()))

    def step() -> dict[str, torch.Tensor]:
        optimiser.zero_grad()
        loss = get_loss()
        loss.backward()
        optimiser.step()
        gradients = {f"gradient of {name}": p.grad for name, p in model.named_parameters()}
        return {"loss": loss.detach(), **gradients}

    return step


def train_transformer(compile: Compile) -> Run:
    words, width = 2000, 256
    layers = [
        nn.TransformerEncoderLayer(width, 4, 1024, dropout=0.1, activation="gelu", batch_first=True)
        for _ in range(4)
    ]
    model = nn.Sequential(nn.Embedding(words, width), *layers, nn.Linear(width, words))
    ids, labels = torch.randint(words, (2, 8, 128))
    return train(compile, model, torch.optim.AdamW(model.parameters(), 1e-4), ids, labels)


def train_resnet18(compile: Compile) -> Run:
    model = importlib.import_module("torchvision.models").resnet18()
    model.fc = nn.Sequential(nn.Dropout(0.2), model.fc)
    images, labels = torch.randn(8, 3, 224, 224), torch.randint(1000, (8,))
    optimiser = torch.optim.SGD(model.parameters(), 1e-3, momentum=0.9)
    return train(compile, model, optimiser, images, labels)
