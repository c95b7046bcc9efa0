"""Finds the line of the user's program that a node came from."""

import os
import re

import torch
from torch import fx

TORCH_FOLDER = os.path.dirname(torch.__file__) + os.sep


def find_line(node: fx.Node) -> str | None:
    """The innermost outside PyTorch, as FILE:LINE. A gradient's is that of its forward op."""
    frames = re.findall(r'File "(.+)", line (\d+)', node.meta.get("stack_trace") or "")
    outside = [frame for frame in frames if not frame[0].startswith(TORCH_FOLDER)]
    return ":".join((outside or frames)[-1]) if frames else None


def describe_node(node: fx.Node) -> str:
    line = find_line(node)
    return f"'{node.name}' ({line})" if line else f"'{node.name}'"
