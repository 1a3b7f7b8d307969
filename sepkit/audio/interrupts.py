"""PyAV can swallow an exception that a signal raises inside it, and Ctrl-C then does nothing."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def signals_held() -> Iterator[None]:
    """Let Ctrl-C and `kill` take effect after the block, and not in it."""
    arrived: list[int] = []
    try:
        with ExitStack() as restore:
            if threading.current_thread() is threading.main_thread():  # no other gets signals
                for number in (signal.SIGINT, signal.SIGTERM):
                    if callable(handler := signal.getsignal(number)):
                        restore.callback(signal.signal, number, handler)
                        signal.signal(number, lambda which, _: arrived.append(which))
            yield
    finally:
        if arrived:
            signal.raise_signal(arrived[0])
