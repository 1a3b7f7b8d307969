"""The word error rate of a speech recogniser on an estimate.

WER = 100 (substituted + deleted + inserted words) / words said

The default recogniser is Whisper (Radford et al. 2023), whose rules for comparing texts serve all.
"""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from sepkit.metrics.signals import Signals, UnscorableError
from sepkit.samples import resample

DEFAULT_MODEL = "openai/whisper-base"
_WINDOW_SECONDS = 30
_SHORTEST_WORD_SECONDS = 0.05  # wav2vec 2.0 fails on less than its first frame
_TOKENS_A_SECOND = 12  # more than anyone says; it ends the loops that Whisper falls into

_heard: dict[tuple[str, str, bytes], str] = {}


def word_errors(signals: Signals, model: str = DEFAULT_MODEL, language: str = "en") -> float:
    """In percent of the transcript, or else of what the recogniser hears in the reference.

    It is held to 100, or one invented paragraph would outweigh a hundred good recordings.
    """
    import jiwer

    said = signals.transcript
    if not said and signals.reference is not None:
        said = transcribe(signals.reference, signals.sample_rate, model, language)
    normalise = _normaliser(model, language)
    said = normalise(said or "").strip()
    if not said:
        raise UnscorableError("there are no words in the transcript or the reference")
    heard = normalise(transcribe(signals.estimate, signals.sample_rate, model, language))
    return min(100 * jiwer.wer(said, heard), 100.0)


def transcribe(audio: np.ndarray, sample_rate: int, model: str, language: str) -> str:
    """The words heard in (samples,). It remembers, since many estimates share one reference."""
    recogniser = load_recogniser(model)
    rate = recogniser.feature_extractor.sampling_rate
    samples = resample(audio, sample_rate, rate).astype(np.float32)
    key = model, language, hashlib.sha256(samples.tobytes()).digest()
    seconds = len(samples) / rate
    if key not in _heard and samples.any() and seconds >= _SHORTEST_WORD_SECONDS:
        options = _listening_options(recogniser.model, seconds, language)
        _heard[key] = recogniser(samples, **options)["text"]
    return _heard.get(key, "")


@lru_cache(maxsize=2)
def load_recogniser(model: str) -> Any:
    """Whisper or a CTC model such as wav2vec 2.0, from the Hugging Face hub or from a folder."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        recogniser = transformers.pipeline("automatic-speech-recognition", model)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"could not load {model!r} ({str(error).splitlines()[0]}); name a speech recogniser on "
            f"the Hugging Face hub, such as {DEFAULT_MODEL}, or a folder that holds one"
        ) from error
    # A model that was never taught to spell still loads, with a last layer of random weights.
    config = recogniser.model.config
    if config.model_type != "whisper" and "ForCTC" not in str(config.architectures):
        raise ValueError(
            f"{model} is neither Whisper nor a CTC recogniser; choose one such as {DEFAULT_MODEL}"
        )
    return recogniser


def _listening_options(network: Any, seconds: float, language: str) -> dict[str, Any]:
    if network.config.model_type != "whisper":
        return {"chunk_length_s": _WINDOW_SECONDS}
    tokens = 20 + round(_TOKENS_A_SECOND * min(seconds, _WINDOW_SECONDS))
    writing: dict[str, Any] = {"num_beams": 1, "max_new_tokens": tokens}
    if getattr(network.generation_config, "is_multilingual", False):
        writing |= {"language": language, "task": "transcribe"}
    return {"return_timestamps": seconds > _WINDOW_SECONDS, "generate_kwargs": writing}


def _normaliser(model: str, language: str) -> Callable[[str], str]:
    """Every language loses its case and punctuation. English also has its numbers unified, and its
    spellings too if the model comes with a list of them."""
    from transformers.models.whisper import english_normalizer as rules

    if language != "en":
        return rules.BasicTextNormalizer()
    spellings = getattr(load_recogniser(model).tokenizer, "english_spelling_normalizer", None)
    return rules.EnglishTextNormalizer(spellings or {})
