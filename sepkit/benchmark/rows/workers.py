"""Tasks on this machine's threads or on a Dask cluster, each of which drives a child process.

The child is new for each run, so it sees the code and the weights as they are now. It has one BLAS
thread and a clock of its own, and if a method kills it, only that row is lost.
"""

import itertools
import multiprocessing
import os
import secrets
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from sepkit.benchmark.rows.evaluate import Answer, Task, evaluate
from sepkit.files.processes import end_with_parent
from sepkit.install import require

_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA")
} | {"VECLIB_MAXIMUM_THREADS": "1"}
_IDLE_SECONDS = 600  # after which a cluster is rid of the children of a run that was killed

Workers = Callable[[Iterable[Task]], Iterator[tuple[Task, list[Answer]]]]
_children: dict[tuple[str, int], Any] = {}  # by run and thread


@contextmanager
def start_workers(count: int | None, scheduler: str | None) -> Iterator[Workers]:
    """Give a function that yields each task with its answers, in the order that they finish."""
    run = secrets.token_hex(8)
    with ExitStack() as stack:
        if scheduler:
            client = stack.enter_context(_connect(scheduler))
            stack.callback(client.run, _stop, run)
            pool = client.get_executor(pure=False)
            count = count or max(sum(client.nthreads().values()), 1)
        else:
            count = count or joblib.cpu_count()
            pool = ThreadPoolExecutor(count)
            stack.callback(pool.shutdown, wait=False)
            stack.callback(_stop, run)
        yield partial(_answers, pool, count, run)


def _connect(address: str) -> Any:
    require("cluster", "distributed")
    from distributed import Client

    try:
        return Client(address, timeout=10, set_as_default=False)
    except OSError as error:
        raise OSError(f"no Dask scheduler answers at {address}; start one there") from error


def _answers(
    pool: Any, count: int, run: str, tasks: Iterable[Task]
) -> Iterator[tuple[Task, list[Answer]]]:
    waiting = iter(tasks)
    running: dict[Any, Task] = {}
    while True:
        for task in itertools.islice(waiting, count - len(running)):
            # As a partial, because Dask would take an argument's dataclasses apart.
            running[pool.submit(partial(_in_child, run, task))] = task
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()


def _in_child(run: str, task: Task) -> list[Answer]:
    key = run, threading.get_ident()
    if key not in _children:
        multiprocessing.current_process().daemon = False  # or a Dask worker could have no child
        # loky replaces a child that has grown by 300 MB, as networks do. No row is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        _children[key] = ProcessPoolExecutor(
            1,
            timeout=_IDLE_SECONDS,
            env=_ONE_THREAD,
            initializer=end_with_parent,
            initargs=(os.getpid(),),
        )
    try:
        return _children[key].submit(evaluate, task).result()
    except BrokenExecutor:
        _children.pop(key).shutdown()
    if len(task.requests) == 1:
        return [({"error": "the method killed its worker process"}, None)]
    return [_in_child(run, replace(task, requests=[request]))[0] for request in task.requests]


def _stop(run: str) -> None:
    for key in [key for key in list(_children) if key[0] == run]:
        _children.pop(key).shutdown(kill_workers=True)
