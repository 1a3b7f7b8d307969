"""What Ctrl-C and `kill` do, for the length of a block."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def on_signal(number: int, action: Callable[[int], object]) -> Iterator[None]:
    """Answer a signal with `action(number)`. Only the main thread gets signals."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(number, lambda which, _: action(which))
    try:
        yield
    finally:
        signal.signal(number, previous)


@contextmanager
def signals_held() -> Iterator[None]:
    """Put off both signals until after the block, since PyAV can swallow what they raise."""
    arrived: list[int] = []
    raising = [n for n in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(n))]
    try:
        with ExitStack() as stack:
            for number in raising:
                stack.enter_context(on_signal(number, arrived.append))
            yield
    finally:
        if arrived:
            signal.raise_signal(arrived[0])


def between_signals[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The same items, with the signals held while each one is made."""
    while True:
        try:
            with signals_held():
                item = next(items)
        except StopIteration:
            return
        yield item
