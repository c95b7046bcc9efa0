"""The table of jobs. Each is the function of the same name in `recipes`."""

from typing import NamedTuple

OURS, EAGER, INDUCTOR = "gk", "eager", "inductor"
CONTESTANTS = [OURS, EAGER, INDUCTOR]


class Job(NamedTuple):
    packages: tuple[str, ...]
    # The jobs of a group share a mean.
    group: str | None = None
    # Inductor draws other random numbers, so its results cannot be compared.
    is_random: bool = False


JOBS = {
    "bert_lengths": Job(("transformers",)),
    "minilm": Job(("transformers",), "inference"),
    "distilgpt2_generate": Job(("transformers",), "inference"),
    "resnet50": Job(("torchvision",), "inference"),
    "train_transformer": Job((), "training", is_random=True),
    "train_resnet18": Job(("torchvision",), "training", is_random=True),
}
