"""Processes that work for another."""

import multiprocessing
import os
import signal
from threading import Thread


def serve_parent() -> None:
    """Leaves Ctrl+C to the parent, and ends with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
