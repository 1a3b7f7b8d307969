"""Small audio players that share one gain, so that what is quieter also plays quieter."""

import base64
import html
import io
from collections.abc import Mapping

import numpy as np
import soundfile

from sepkit.samples import as_samples, resample

_MP3_RATES = (16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_HEADROOM = 0.8  # decoded MP3 overshoots its input


def players_html(
    clips: Mapping[str, np.ndarray], sample_rate: int, *, peak: float | None = None
) -> str:
    """HTML with a titled MP3 player for each clip.

    One gain serves all: it brings the largest sample of any clip, or `peak` if that is larger,
    near to full scale. A fixed `peak` keeps the gain the same from one call to the next.
    """
    signals = {title: as_samples(clip, title) for title, clip in clips.items()}
    peak = max(peak or 0, *(float(np.abs(clip).max(initial=0)) for clip in signals.values())) or 1
    players = "".join(
        _player(title, _mp3(clip * (_HEADROOM / peak), sample_rate))
        for title, clip in signals.items()
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:4px 12px">{players}</div>'


def _player(title: str, mp3: bytes) -> str:
    name = html.escape(title)
    return (
        f'<div style="width:240px"><div style="overflow-wrap:anywhere">{name}</div>'
        f'<audio controls aria-label="{name}" style="width:240px;height:36px" '
        f'src="data:audio/mpeg;base64,{base64.b64encode(mp3).decode()}"></audio></div>'
    )


def _mp3(samples: np.ndarray, sample_rate: int) -> bytes:
    """Mono, at 48 kbit/s for speech at 16 kHz: a fifth of the size of WAV."""
    rate = next((rate for rate in _MP3_RATES if rate >= sample_rate), _MP3_RATES[-1])
    mono = resample(samples if samples.ndim == 1 else samples.mean(axis=1), sample_rate, rate)
    file = io.BytesIO()
    soundfile.write(file, mono, rate, format="MP3", bitrate_mode="CONSTANT", compression_level=0.73)
    return file.getvalue()
