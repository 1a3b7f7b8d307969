"""How much faster two workers finish a run than one, by the clock, start-up included.

Run `python -m benchmarks.workers [PER_CELL]` on an otherwise idle machine with two cores or more.
"""

import sys
import tempfile
import time

from sepkit import benchmark


def seconds(workers, **parameters):
    with tempfile.TemporaryDirectory() as output:
        start = time.perf_counter()
        benchmark.run(corpus="standard", split="dev", workers=workers, output=output, **parameters)
        return time.perf_counter() - start


def main(per_cell=3):
    seconds(1, snrs=0, per_cell=1)  # fetches the data and compiles the solvers
    one, two = (seconds(workers, per_cell=per_cell) for workers in (1, 2))
    print(f"One worker {one:.1f} s, two workers {two:.1f} s: {one / two:.2f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
