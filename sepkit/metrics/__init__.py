"""How near an estimate is to the clean speech (lesson 02, docs/metrics.md)."""

from sepkit.metrics.distortion import sdr, si_sdr
from sepkit.metrics.pair import Pair, UnscorableError
from sepkit.metrics.scores import Scores, score
from sepkit.metrics.table import DEFAULT_METRICS, METRICS, Metric, choose_metrics

__all__ = [
    "DEFAULT_METRICS",
    "METRICS",
    "Metric",
    "Pair",
    "Scores",
    "UnscorableError",
    "choose_metrics",
    "score",
    "sdr",
    "si_sdr",
]
