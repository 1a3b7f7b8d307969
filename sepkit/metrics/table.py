"""The table of metrics, which `score`, the CLI and the benchmark all read."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from sepkit.install import require
from sepkit.metrics import words
from sepkit.metrics.composite import cbak, covl, csig, segmental_snr
from sepkit.metrics.distortion import sdr, si_sdr
from sepkit.metrics.harm import level_drop, speech_lost
from sepkit.metrics.intelligibility import stoi
from sepkit.metrics.metric import Metric
from sepkit.metrics.quality import dnsmos, mos_from_raw, pesq_raw, pesq_wb
from sepkit.metrics.signals import Signals


def _of(function: Callable[..., float]) -> Callable[[Signals], float]:
    return lambda signals: signals.measure(function)


def _ratio(function: Callable[..., float]) -> Callable[[Signals], float]:
    return lambda signals: function(signals.reference, signals.estimate)


_WithPesq = partial(Metric, check=lambda: require("pesq", "pesq"))
_Harm = partial(Metric, digits=1, higher_is_better=False, scores_silence=True)


def _dnsmos(part: str, subject: str) -> Metric:
    return Metric(
        f"dnsmos_{part}",
        lambda signals: signals.measure(dnsmos)[part],
        f"DNSMOS {part.upper()}",
        description=f"A network's prediction of listeners' rating of {subject}, from 1 to 5.",
        needs_reference=False,
        check=lambda: require("dnsmos", "speechmos", "onnxruntime", "librosa", "requests"),
    )


def _word_errors(model: str = words.DEFAULT_MODEL, language: str = "en") -> Metric:
    def check() -> None:
        require("wer", "jiwer", "torch", "transformers")
        words.load_recogniser(model)

    return _Harm(
        "wer",
        partial(words.word_errors, model=model, language=language),
        f"Word errors (%, {Path(model).name})",
        description="The share of the words that a speech recogniser gets wrong.",
        transcript_will_do=True,
        check=check,
    )


# fmt: off
METRICS = {metric.name: metric for metric in (
    Metric("sdr", _ratio(sdr), "SDR (dB)", 2,
           "The speech's energy over that of all errors, forgiving any short filter."),
    Metric("si_sdr", _ratio(si_sdr), "SI-SDR (dB)", 2,
           "The speech's energy over that of all errors, forgiving only a change of level."),
    _WithPesq("pesq_raw", _of(pesq_raw), "PESQ (raw P.862)", 2,
              "Predicted quality in the telephone band, from -0.5 to 4.5."),
    _WithPesq("pesq_mos", lambda both: mos_from_raw(both.measure(pesq_raw)), "PESQ (MOS-LQO)", 2,
              "Predicted quality in the telephone band, as a rating from 1 to 4.55."),
    _WithPesq("pesq_wb", _of(pesq_wb), "PESQ (wide-band MOS-LQO)", 2,
              "Predicted quality up to 8 kHz, as a rating from 1 to 4.64."),
    Metric("stoi", _of(stoi), "STOI", 3,
           "Predicted intelligibility, up to 1."),
    Metric("estoi", _of(partial(stoi, extended=True)), "ESTOI", 3,
           "Predicted intelligibility, up to 1, for noise that fluctuates."),
    Metric("segmental_snr", _of(segmental_snr), "Segmental SNR (dB)", 2,
           "The mean signal-to-noise ratio of 30 ms frames."),
    _WithPesq("csig", csig, "CSIG", 2, "Predicted rating of the speech alone, from 1 to 5."),
    _WithPesq("cbak", cbak, "CBAK", 2, "Predicted rating of the background, from 1 to 5."),
    _WithPesq("covl", covl, "COVL", 2, "Predicted rating of the whole, from 1 to 5."),
    _Harm("speech_lost", _of(speech_lost), "Speech lost (%)",
          description="The share of the voice's loud 20 ms frames that drop by over 10 dB."),
    _Harm("level_drop", _of(level_drop), "Level drop (dB)",
          description="How much weaker the loud parts of the voice have become."),
    _dnsmos("sig", "the speech alone"),
    _dnsmos("bak", "the background"),
    _dnsmos("ovrl", "the whole"),
    _word_errors(),
)}
# fmt: on
DEFAULT_METRICS = ("sdr", "si_sdr", "pesq_raw", "pesq_mos", "stoi")
NO_REFERENCE_METRICS = tuple(name for name in METRICS if not METRICS[name].needs_reference)
_GROUPS = {
    "default": DEFAULT_METRICS,
    "dnsmos": [name for name in METRICS if name.startswith("dnsmos")],
    "all": [name for name in METRICS if not name.startswith(("dnsmos", "wer"))],  # no networks
}


def choose_metrics(metrics: str | Metric | Iterable[str | Metric] | None) -> list[Metric]:
    """Look up names, the groups "default", "dnsmos" and "all", or "wer[model=M, language=L]"."""
    wanted = ["default"] if metrics is None else metrics
    chosen = []
    for item in [wanted] if isinstance(wanted, str | Metric) else wanted:
        if isinstance(item, Metric):
            chosen.append(item)
        elif item in METRICS or item in _GROUPS:
            chosen += [METRICS[name] for name in _GROUPS.get(item, [item])]
        elif match := re.fullmatch(r"wer\[(.*)\]", str(item)):
            pairs = (option.partition("=") for option in match[1].split(","))
            options = {name.strip(): value.strip() for name, _, value in pairs}
            if not (options.keys() <= {"model", "language"} and all(options.values())):
                raise ValueError(f"cannot read {item!r}; write wer[model=NAME, language=CODE]")
            chosen.append(_word_errors(**options))
        else:
            raise ValueError(f"unknown metric {item!r}; choose from {', '.join(METRICS)}")
    return chosen
