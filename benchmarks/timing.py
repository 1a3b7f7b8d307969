"""The stopwatch and the result row that every speed comparison shares."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from sepkit.benchmark.rows.evaluate import processor_time

RUSAGE_MEGABYTES = 1e-6 if sys.platform == "darwin" else 1024e-6
# A child starts with its parent's peak memory, so a small process stands in between.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE)
if done.returncode:
    sys.exit(done.stdout.decode(errors="replace"))
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss)
"""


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
            start = processor_time()
            run()
            times.append(processor_time() - start)
    return min(times)


def process_cost(*arguments: object, threads: int = 1) -> tuple[float, float, float]:
    """Processor seconds, wall seconds and peak megabytes of `python *arguments`. POSIX only."""
    variables = os.environ | dict.fromkeys(
        ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads)
    )
    line = [sys.executable, "-S", "-c", _MEASURE, sys.executable, *map(str, arguments)]
    processor, wall, peak = map(float, subprocess.check_output(line, env=variables).split())
    return processor, wall, peak * RUSAGE_MEGABYTES


def show(comparisons: Iterable[Comparison]) -> None:
    for row in comparisons:
        print(
            f"{row.task}: {row.seconds:.4g} s, {row.peer} {row.peer_seconds:.4g} s, "
            f"{row.speedup:.1f}x ({row.accuracy})",
            flush=True,
        )
