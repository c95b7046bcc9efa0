"""The margin losses in simpler ops. PyTorch's own decompositions differ from its kernels.

Those keep a term that is NaN, and count the padding after a row's labels as the label 0.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload

from .rules.table import aten


def reduce(rows: Tensor, reduction: int, is_batch: bool) -> Tensor:
    if reduction == 0 and is_batch:
        return rows
    return rows.mean() if reduction == 1 else rows.sum()


def multi_margin(
    x: Tensor,
    target: Tensor,
    p: float = 1,
    margin: float = 1,
    weight: Tensor | None = None,
    reduction: int = 1,
) -> Tensor:
    scores, labels = torch.atleast_2d(x), target.reshape(-1, 1)
    rows, classes = scores.shape
    torch._check(p in (1, 2), lambda: "p must be 1 or 2")
    torch._check(target.ndim < 2 and labels.shape[0] == rows, lambda: "each row needs one label")
    terms = margin - scores.gather(1, labels) + scores
    is_other = torch.arange(classes, device=x.device) != labels
    losses = (torch.where((terms > 0) & is_other, terms, 0) ** int(p)).mean(1)
    if weight is not None:
        torch._check(weight.ndim < 2 and weight.numel() == classes, lambda: "a weight is missing")
        losses = losses * weight.reshape(-1)[labels[:, 0]]
    return reduce(losses, reduction, target.ndim > 0)


def multilabel_margin(x: Tensor, target: Tensor, reduction: int = 1) -> tuple[Tensor, Tensor]:
    """Also gives 1 for each class that is among its row's labels."""
    torch._check(x.ndim <= 2 and x.shape == target.shape, lambda: "the labels need the same shape")
    scores, labels = torch.atleast_2d(x), torch.atleast_2d(target)
    classes = torch.arange(scores.shape[1], device=x.device)
    is_end = labels == -1
    counts = is_end.cumsum(1) == 0
    is_label = ((labels[:, :, None] == classes) & counts[:, :, None]).any(1)
    terms = 1 - scores.gather(1, torch.where(is_end, 0, labels))[:, :, None] + scores[:, None]
    terms = torch.where((terms > 0) & counts[:, :, None] & ~is_label[:, None], terms, 0)
    losses = reduce(terms.sum(1).mean(1), reduction, x.ndim == 2)
    return losses, is_label.to(x.dtype).reshape(target.shape)


MARGINS: dict[OpOverload, Callable[..., Any]] = {
    aten.multi_margin_loss.default: multi_margin,
    aten.multilabel_margin_loss_forward.default: multilabel_margin,
    aten.multilabel_margin_loss.default: lambda *args, **named: multilabel_margin(*args, **named)[
        0
    ],
}
