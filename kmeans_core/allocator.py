"""Making a long-running process shrink again after large work.

On Linux, glibc and Arrow each keep a heap for every thread, with free memory in it that no call
from another thread can return. Streamlit starts a thread for each click, so this adds up.
"""

import ctypes
import gc
import platform

import pyarrow as pa

_MALLOPT = {
    -1: 2 << 20,  # M_TRIM_THRESHOLD: the free bytes that a heap may keep
    -3: 32 << 20,  # M_MMAP_THRESHOLD: without it, the setting above would slow large arrays
}
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def keep_heaps_small() -> None:
    if _glibc:
        for option, value in _MALLOPT.items():
            _glibc.mallopt(option, value)
        pa.set_memory_pool(pa.system_memory_pool())


def give_back() -> None:
    """Return the memory of dropped results to the system."""
    gc.collect()
    pa.default_memory_pool().release_unused()  # The system's pool calls malloc_trim.
