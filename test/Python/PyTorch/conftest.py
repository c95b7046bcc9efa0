"""Shows a test what the back end of torch.compile did."""

import logging
import re

import pytest


class Log:
    """What the back end says that it did."""

    def __init__(self, caplog):
        self.caplog = caplog

    @property
    def segments(self):
        return [message for message in self.caplog.messages if message.startswith("compiling")]

    @property
    def packed(self):
        """How many weights each compilation packed."""
        return [int(count) for count in re.findall(r"with (\d+) weights packed", self.caplog.text)]

    @property
    def ops(self):
        return set(re.findall(r"gk\.(\w+)", "".join(self.segments)))

    @property
    def left(self):
        return set(re.findall(r"left to PyTorch: ([^,]+),", "\n".join(self.caplog.messages)))


@pytest.fixture
def log(caplog):
    torch = pytest.importorskip("torch")
    torch.compiler.reset()
    torch.manual_seed(0)
    caplog.set_level(logging.DEBUG, "graphkernel")
    return Log(caplog)
