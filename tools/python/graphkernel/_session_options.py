"""The names with which programs set ONNX Runtime up. Most tune what only it has."""

import enum

CPU = "CPUExecutionProvider"
# The keywords of its session that only it needs.
IGNORED_KEYWORDS = {"disabled_optimizers", "enable_fallback", "read_config_from_model"}


class GraphOptimizationLevel(enum.IntEnum):
    ORT_DISABLE_ALL = 0
    ORT_ENABLE_BASIC = 1
    ORT_ENABLE_EXTENDED = 2
    ORT_ENABLE_LAYOUT = 3
    ORT_ENABLE_ALL = 99


class ExecutionMode(enum.IntEnum):
    ORT_SEQUENTIAL = 0
    ORT_PARALLEL = 1


class SessionOptions:
    """It takes any of ONNX Runtime's attributes. Only the threads and the sizes have an effect."""

    def __init__(self) -> None:
        self.intra_op_num_threads = 0
        self._sizes: dict[str, int] = {}

    def add_free_dimension_override_by_name(self, name: str, size: int) -> None:
        self._sizes[name] = size

    def add_session_config_entry(self, key: str, value: str) -> None:
        """These tune ONNX Runtime's own kernels."""


class RunOptions:
    """It takes any of ONNX Runtime's attributes, and none has an effect."""


def set_default_logger_severity(severity: int) -> None:
    """This package logs through `logging`."""


def get_device() -> str:
    return "CPU"


def get_available_providers() -> list[str]:
    return [CPU]
