"""Which models there are, and where their files lie."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from gk_bench.models.processes import find_missing, run_module
from gk_bench.programs import Failure

SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"

# Each one's function in `recipes`, and the arguments.
BUILT_IN: dict[str, tuple[str, dict[str, Any]]] = {
    "minilm": ("published_encoder", {"repository": "Xenova/all-MiniLM-L6-v2", "length": 128}),
    "bert_base": ("text_encoder", {"repository": "google-bert/bert-base-uncased", "length": 384}),
    "whisper_encoder": (
        "speech_encoder",
        {"repository": "openai/whisper-tiny", "bands": 80, "frames": 3000},
    ),
    "smollm_prompt": ("text_decoder", {"repository": SMOLLM, "length": 256, "cached": 0}),
    "smollm_step": ("text_decoder", {"repository": SMOLLM, "length": 1, "cached": 511}),
    "resnet50": ("classifier", {"architecture": "resnet50", "side": 224}),
    "mobilenet_v3": ("classifier", {"architecture": "mobilenet_v3_large", "side": 224}),
    "efficientnet_b0": ("classifier", {"architecture": "efficientnet_b0", "side": 224}),
    "convnext_tiny": ("classifier", {"architecture": "convnext_tiny", "side": 224}),
    "unet": ("unet", {"side": 256}),
    "lstm": ("lstm", {"steps": 100, "features": 128, "hidden": 256}),
}

# What a recipe needs besides torch.
PACKAGES = {
    "published_encoder": ["huggingface_hub"],
    "text_encoder": ["transformers", "onnxscript"],
    "speech_encoder": ["transformers", "onnxscript"],
    "text_decoder": ["transformers", "onnxscript"],
    "classifier": ["torchvision"],
}


def find_default_folder() -> Path:
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(cache, "graphkernel", "models")


def name_files(files: list[Path]) -> dict[str, Path]:
    """The user's own models go by their stems, or by their paths if two stems are alike."""
    for file in files:
        if file.suffix != ".onnx":
            hint = ". --filter picks among the built-in models" if str(file) in BUILT_IN else ""
            raise Failure(f"--models: {file} is not an .onnx file{hint}")
        if not file.is_file():
            raise Failure(f"--models: there is no file {file}")
        if not file.with_suffix(".npz").is_file():
            raise Failure(f"--models: {file} needs its inputs in {file.with_suffix('.npz')}")
    by_stem = {file.stem: file for file in files}
    return by_stem if len(by_stem) == len(set(files)) else {str(file): file for file in files}


def make(name: str, file: Path) -> None:
    """The .onnx file takes its name last, so it is there only when the model is whole."""
    recipe, arguments = BUILT_IN[name]
    with tempfile.TemporaryDirectory(prefix=".gk-", dir=file.parent) as drafts:
        draft = Path(drafts, file.name)
        request = {"file": draft, "recipe": recipe, "arguments": arguments}
        run_module("recipes", request, f"making {name}")
        for suffix in ".npz", ".onnx":
            with draft.with_suffix(suffix).open("rb") as stream:
                os.fsync(stream.fileno())
            draft.with_suffix(suffix).replace(file.with_suffix(suffix))


def provide(names: list[str], folder: Path) -> dict[str, Path]:
    """Makes those of the built-in models that the folder lacks."""
    files = {name: folder / f"{name}.onnx" for name in names}
    absent = [
        name
        for name, file in files.items()
        if not (file.is_file() and file.with_suffix(".npz").is_file())
    ]
    for name in absent:
        if lack := find_missing("torch", *PACKAGES.get(BUILT_IN[name][0], [])):
            raise Failure(f"making {name} needs {lack}")
    for name in absent:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            print(f"gk-bench: making {files[name]}", file=sys.stderr, flush=True)
            make(name, files[name])
        except OSError as error:
            raise Failure(f"cannot write {files[name]}: {error.strerror}") from None
    return files
