"""The table of metrics, which `score`, the CLI and the benchmark all read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from sepkit.metrics.composite import llr, segmental_snr, wss
from sepkit.metrics.distortion import sdr, si_sdr
from sepkit.metrics.intelligibility import envelopes, estoi, stoi
from sepkit.metrics.pair import Pair
from sepkit.metrics.quality import WIDE_RATE, mos_from_raw, pesq_raw, pesq_wb


@dataclass(frozen=True)
class Metric:
    """A named score of one channel. `label` gives its scale, and `digits` how to round it."""

    name: str
    compute: Callable[[Pair], float]
    label: str
    digits: int = 2

    @classmethod
    def from_function(
        cls, name: str, function: Callable[[np.ndarray, np.ndarray, int], float]
    ) -> "Metric":
        """Wrap any `function(reference, estimate, sample_rate) -> float` of two (samples,)."""
        return cls(name, lambda pair: pair.measure(function), name, digits=3)


def _composite(constant: float, pesq: float, *parts: tuple[float, Callable]) -> Callable:
    """One of Hu and Loizou's regressions, from its coefficients."""

    def compute(pair: Pair) -> float:
        quality = pair.measure(pesq_wb if pair.sample_rate >= WIDE_RATE else pesq_raw)
        rest = sum(weight * pair.measure(part) for weight, part in parts)
        return min(max(constant + pesq * quality + rest, 1.0), 5.0)

    return compute


METRICS = {
    metric.name: metric
    for metric in (
        Metric("sdr", lambda pair: sdr(pair.reference, pair.estimate), "SDR (dB)"),
        Metric("si_sdr", lambda pair: si_sdr(pair.reference, pair.estimate), "SI-SDR (dB)"),
        Metric("pesq_raw", lambda pair: pair.measure(pesq_raw), "PESQ (raw P.862)"),
        Metric("pesq_mos", lambda pair: mos_from_raw(pair.measure(pesq_raw)), "PESQ (MOS-LQO)"),
        Metric("pesq_wb", lambda pair: pair.measure(pesq_wb), "PESQ (wide-band MOS-LQO)"),
        Metric("stoi", lambda pair: stoi(*pair.measure(envelopes)), "STOI", digits=3),
        Metric("estoi", lambda pair: estoi(*pair.measure(envelopes)), "ESTOI", digits=3),
        Metric("segmental_snr", lambda pair: pair.measure(segmental_snr), "Segmental SNR (dB)"),
        Metric("csig", _composite(3.093, 0.603, (-1.029, llr), (-0.009, wss)), "CSIG"),
        Metric("cbak", _composite(1.634, 0.478, (-0.007, wss), (0.063, segmental_snr)), "CBAK"),
        Metric("covl", _composite(1.594, 0.805, (-0.512, llr), (-0.007, wss)), "COVL"),
    )
}
DEFAULT_METRICS = ("sdr", "si_sdr", "pesq_raw", "pesq_mos", "stoi")


def choose_metrics(metrics: str | Metric | Iterable[str | Metric] | None) -> list[Metric]:
    """Look metrics up by name. None picks the default five."""
    if metrics is None:
        metrics = DEFAULT_METRICS
    wanted = [metrics] if isinstance(metrics, str | Metric) else list(metrics)
    for metric in wanted:
        if not isinstance(metric, Metric) and metric not in METRICS:
            raise ValueError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")
    return [metric if isinstance(metric, Metric) else METRICS[metric] for metric in wanted]
