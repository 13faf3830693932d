"""Handing freed memory back to the system.

glibc keeps what a thread has freed for that thread's next use. After a snapshot, or once the
tokenizer is built, that is many megabytes which nothing will use again.
"""

import ctypes
import sys

_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back() -> None:
    if _trim:
        _trim(0)
