"""A model with its inputs, as files that every contestant reads."""

from dataclasses import dataclass


@dataclass
class Model:
    file: str
    # A .npy file for each name. gk-run writes those of the outputs.
    inputs: dict[str, str]
    outputs: dict[str, str]
    # What the inputs make of each symbolic size.
    sizes: dict[str, int]
    quantised: bool
