"""Clean the blocks of one long recording on two cores.

A block's matrices are too small for BLAS to share among cores, so each block gets a thread, and
BLAS is held to one. NumPy and the compiled loops let other threads run while they work.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

import numpy as np

_THREADS = 2  # each holds a block's spectra in memory, and all of them share one interpreter


def map_on_cores[Result](
    clean: Callable[[np.ndarray], Result], blocks: Iterable[np.ndarray], in_order: bool = False
) -> Iterator[Result]:
    """`map` on two threads, unless order matters or BLAS is allowed one (`OMP_NUM_THREADS`)."""
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import threadpool_info, threadpool_limits

    allowed = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    blocks = iter(blocks)
    # Having freed this much at once, glibc keeps memory for the next block. Otherwise it hands it
    # back to the system after each, and a quarter of the time goes to getting it again.
    np.empty(30_000_000, np.uint8)
    with threadpool_limits(1, "blas"):
        if in_order or max(allowed, default=1) == 1:
            yield from map(clean, blocks)
            return
        with ThreadPoolExecutor(_THREADS) as pool:
            # The first block goes alone. It may load SciPy, whose own BLAS needs the limit too.
            yield pool.submit(clean, next(blocks)).result()
            with threadpool_limits(1, "blas"):
                pending = deque(pool.submit(clean, block) for block in islice(blocks, _THREADS))
                for block in blocks:
                    pending.append(pool.submit(clean, block))
                    yield pending.popleft().result()
                yield from (future.result() for future in pending)
