"""The stopwatch and the result row that every speed comparison shares."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Comparison:
    """sepkit and a peer on one task. `accuracy` says how alike their results were."""

    task: str
    peer: str
    seconds: float
    peer_seconds: float
    accuracy: str

    @property
    def speedup(self) -> float:
        return self.peer_seconds / self.seconds


def best_time(run: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> float:
    """The least processor time of `run`, on one thread, which other programs hardly disturb."""
    if warm_up:
        run()
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            run()
            times.append(time.process_time() - start)
    return min(times)


def show(comparisons: Iterable[Comparison]) -> None:
    for row in comparisons:
        print(
            f"{row.task}: {row.seconds:.4g} s, {row.peer} {row.peer_seconds:.4g} s, "
            f"{row.speedup:.1f}x ({row.accuracy})",
            flush=True,
        )
