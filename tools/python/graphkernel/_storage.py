"""The memory of large outputs that are torch tensors. The extension calls this.

Fresh pages fault, which takes longer than most kernels. Only PyTorch's own storages can be resized,
so those are kept, and used again once nothing else refers to them.
"""

import ctypes
import mmap
import sys
import threading
from dataclasses import dataclass
from typing import Any

import torch

_MOST_BYTES = 256 << 20
_HUGE_PAGE_BYTES = 2 << 20
_LIBC = ctypes.CDLL(None)


@dataclass(eq=False)
class _Kept:
    storage: Any
    address: int
    size: int

    def is_free(self) -> bool:
        # One reference is this object's, and one is the argument.
        is_unnamed = sys.getrefcount(self.storage) == 2
        return is_unnamed and torch._C._storage_Use_Count(self.storage._cdata) == 1

    def is_intact(self) -> bool:
        """Not so once it was resized, shared with another process, or lent to NumPy."""
        storage = self.storage
        place = storage.data_ptr(), storage.nbytes()
        return place == (self.address, self.size) and storage.resizable()


class _Cache:
    def __init__(self) -> None:
        self.kept: list[_Kept] = []
        self.peak = 0

    def take(self, size: int) -> Any:
        for kept in reversed(self.kept):
            if kept.size == size and kept.is_free():
                self.kept.remove(kept)
                if kept.is_intact():
                    break
        else:
            self.make_room(size)
            storage = _allocate_storage(size)
            kept = _Kept(storage, storage.data_ptr(), size)
        if size <= _MOST_BYTES:
            self.kept.append(kept)
        return kept.storage

    def make_room(self, size: int) -> None:
        """Keeps no more than twice what was ever in use at once, however many sizes come."""
        free = [kept for kept in self.kept if kept.is_free()]
        total = size + sum(kept.size for kept in self.kept)
        self.peak = max(self.peak, total - sum(kept.size for kept in free))
        for kept in free + [kept for kept in self.kept if kept not in free]:
            if total > min(2 * self.peak, _MOST_BYTES):
                self.kept.remove(kept)
                total -= kept.size
                if kept in free and kept.is_intact():
                    # malloc would keep the pages, in a hole too small for the next size.
                    _advise(kept.address, kept.size, mmap.MADV_DONTNEED)


def _advise(address: int, size: int, advice: int) -> None:
    """Of the whole pages within these bytes."""
    skipped = -address % mmap.PAGESIZE
    length = (size - skipped) // mmap.PAGESIZE * mmap.PAGESIZE
    _LIBC.madvise(ctypes.c_void_p(address + skipped), ctypes.c_size_t(length), advice)


def _allocate_storage(size: int) -> Any:
    storage = torch.empty(size, dtype=torch.uint8, device="cpu").untyped_storage()
    if size >= 2 * _HUGE_PAGE_BYTES:
        _advise(storage.data_ptr(), size, mmap.MADV_HUGEPAGE)
    return storage


_cache, _lock = _Cache(), threading.Lock()


def allocate(shape: tuple[int, ...], strides: tuple[int, ...], dtype: torch.dtype) -> torch.Tensor:
    # It never waits, as a forked process may have inherited the lock.
    if not _lock.acquire(blocking=False):
        return torch.empty_strided(shape, strides, dtype=dtype, device="cpu")
    try:
        storage = _cache.take(shape[0] * strides[0] * dtype.itemsize)
    finally:
        _lock.release()
    return torch.empty(0, dtype=dtype, device="cpu").set_(storage, 0, shape, strides)
