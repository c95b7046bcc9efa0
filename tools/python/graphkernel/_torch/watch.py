"""Notices every write that PyTorch makes to a weight, or allows others to make.

A tensor's version misses writes through `.data`. So its storage is marked as copy-on-write, with no
second owner. PyTorch takes that mark off, without copying, whenever it gives out a pointer through
which the memory could be written. Only a pointer that it gave out earlier escapes this, so a weight
is watched only if nothing else refers to its memory.
"""

import ctypes
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from .layout import Layout


class Watch:
    """Stands for a weight's present value. It is dropped when that is found to have changed."""

    def __init__(self, weight: torch.Tensor) -> None:
        self.layout = describe_layout(weight)
        memory = (ctypes.c_char * weight.nbytes).from_address(weight.data_ptr())
        # Kernels get this in the weight's place, since PyTorch takes DLPack for a write.
        self.reader = torch.frombuffer(memory, dtype=weight.dtype).as_strided(*self.layout[:2])
        torch._lazy_clone(weight.detach())


# By storage. Nothing else keeps a watch alive.
WATCHES: weakref.WeakKeyDictionary[Any, Watch] = weakref.WeakKeyDictionary()
# The storages whose memory belongs to something other than PyTorch.
FOREIGN: weakref.WeakSet[Any] = weakref.WeakSet()
LOCK = threading.Lock()


def describe_layout(weight: torch.Tensor) -> tuple[Any, ...]:
    return weight.shape, weight.stride(), weight.dtype, weight.is_neg()


def get_watch(weight: torch.Tensor) -> Watch | None:
    """That of its storage, unless the storage may have been written since."""
    storage = weight.untyped_storage()
    if torch._C._is_cow_tensor(weight):
        return WATCHES.get(storage)
    WATCHES.pop(storage, None)
    return None


def find_watch(weight: torch.Tensor) -> Watch | None:
    """The same, if the weight still views its storage as it did."""
    watch = get_watch(weight)
    return watch if watch and watch.layout == describe_layout(weight) else None


def start_watch(weight: torch.Tensor) -> Watch | None:
    """Gives the watch that it has or a new one, or None if a change could go unnoticed."""
    # It never waits, as a forked process may have inherited the lock.
    if not LOCK.acquire(blocking=False):
        return None
    try:
        return find_watch(weight) or (mark(weight) if is_sole_user(weight) else None)
    finally:
        LOCK.release()


def is_sole_user(weight: torch.Tensor) -> bool:
    """An array from `numpy()` or DLPack holds either the tensor or another view of its storage."""
    if type(weight) not in (torch.Tensor, torch.nn.Parameter) or weight.is_neg():
        return False
    storage = weight.untyped_storage()
    # The storage's Python object is its second user.
    is_alone = weight._use_count() == 1 and torch._C._storage_Use_Count(storage._cdata) == 2
    is_whole = 0 < weight.nbytes == storage.nbytes() and Layout(weight).is_dense
    return is_alone and is_whole and storage not in FOREIGN


def mark(weight: torch.Tensor) -> Watch | None:
    try:
        watch = Watch(weight)
    except RuntimeError:  # PyTorch marks only memory from its own allocator.
        if not is_in_safetensors_file(weight.data_ptr()):
            FOREIGN.add(weight.untyped_storage())
            return None
        # The mapping is private, and only this tensor refers to this part of it.
        with torch.inference_mode(weight.is_inference()):
            weight.data = weight.detach().clone()
        watch = Watch(weight)
    WATCHES[weight.untyped_storage()] = watch
    return watch


def is_in_safetensors_file(address: int) -> bool:
    """Hugging Face's cache gives its files no suffix, so the format is told by its JSON header."""
    with suppress(OSError):
        for line in Path("/proc/self/maps").read_bytes().splitlines():
            span, permissions, *_, path = line.split(maxsplit=5)
            start, end = (int(bound, 16) for bound in span.split(b"-"))
            if start <= address < end and permissions.endswith(b"p") and path.startswith(b"/"):
                with open(path, "rb") as file:
                    return file.read(10)[8:] == b'{"'
    return False
