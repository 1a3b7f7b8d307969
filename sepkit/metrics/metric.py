"""What a metric is, and how any function becomes one."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from sepkit.metrics.signals import Signals, UnscorableError
from sepkit.samples import resample


@dataclass(frozen=True)
class Metric:
    """A named score of one channel. `label` gives its scale, and `digits` how to round it.

    `compute` returns a number, or several by name, which are then called `<name>_<key>`.
    `check` raises if a library or a model is absent, so that a long run can find out first.
    """

    name: str
    compute: Callable[[Signals], float | Mapping[str, float]]
    label: str
    digits: int = 2
    description: str = ""
    higher_is_better: bool = True
    needs_reference: bool = True
    transcript_will_do: bool = False  # in place of the reference
    scores_silence: bool = False  # for most, a silent estimate has no score
    check: Callable[[], object] = lambda: None

    @classmethod
    def from_function(
        cls,
        name: str,
        function: Callable[..., Any],
        higher_is_better: bool = True,
        sample_rate: int | None = None,
    ) -> Metric:
        """Wrap `function(reference, estimate, sample_rate)` or `function(estimate, sample_rate)`.

        It gets (samples,), resampled to any `sample_rate`, and the words or None if it has a
        parameter called `transcript`. If it raises, the error is the reason for a missing score.
        """
        signature = inspect.signature(function)
        keywords = {"transcript"} & signature.parameters.keys()
        # `(estimate, sample_rate, option=1)` takes three arguments too, so its names must tell.
        second = list(signature.parameters)[1:2]
        needs_reference = _accepts(signature, 3, keywords) and second not in (
            ["sample_rate"],
            ["rate"],
        )
        if not needs_reference and not _accepts(signature, 2, keywords):
            raise ValueError(
                f"{name} cannot be called as metric(reference, estimate, sample_rate), "
                "nor as metric(estimate, sample_rate)"
            )

        def compute(signals: Signals) -> float | dict[str, float]:
            rate = sample_rate or signals.sample_rate
            given = [signals.reference if needs_reference else None, signals.estimate]
            # Copies, because the other metrics need these samples too.
            audio = [resample(x, signals.sample_rate, rate).copy() for x in given if x is not None]
            try:
                result = function(*audio, rate, **dict.fromkeys(keywords, signals.transcript))
                if isinstance(result, Mapping):
                    return {key: float(value) for key, value in result.items()}
                return float(result)
            except UnscorableError:
                raise
            except (Exception, SystemExit) as error:
                reason = " ".join(f"{type(error).__name__}: {error}".split())
                raise UnscorableError(reason) from error

        description = (inspect.getdoc(function) or "").partition("\n")[0]
        return cls(name, compute, name, 3, description, higher_is_better, needs_reference)


def _accepts(signature: inspect.Signature, n_arguments: int, keywords: set[str]) -> bool:
    try:
        signature.bind(*range(n_arguments), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True
