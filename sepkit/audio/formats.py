"""The formats that can be written, and what each can hold."""

from dataclasses import dataclass
from pathlib import Path

import soundfile

from sepkit.audio.recording import Layout
from sepkit.storage import PathLike

_MP3_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_AAC_RATES = (*_MP3_RATES, 64_000, 88_200, 96_000)
_OPUS_RATES = (8_000, 12_000, 16_000, 24_000, 48_000)

# The bits in a sample, for the encodings that an output can inherit.
BITS = {"PCM_U8": 8, "PCM_S8": 8, "PCM_16": 16, "PCM_24": 24, "PCM_32": 32}
BITS |= {"ULAW": 8, "ALAW": 8, "FLOAT": 32, "DOUBLE": 64}
_NEAREST = {"PCM_U8": "PCM_S8", "PCM_S8": "PCM_U8"} | dict.fromkeys(
    ("PCM_32", "FLOAT", "DOUBLE", "ALAC_20", "ALAC_24", "ALAC_32"), "PCM_24"
)


@dataclass(frozen=True)
class Format:
    """A container by its library's name, its `codec` if it is lossy, and its limits."""

    container: str
    codec: str | None = None
    rates: tuple[int, ...] | range = range(1, 2**31)
    max_channels: int = 1024
    by_ffmpeg: bool = False

    def subtype(self, source: str) -> str:
        """The encoding that is nearest to the input's."""
        if self.codec:
            return self.codec
        wishes = (source, _NEAREST.get(source, ""), "PCM_16")
        return next(s for s in wishes if s in BITS and soundfile.check_format(self.container, s))


FORMATS = {
    ".wav": Format("WAV"),
    ".flac": Format("FLAC", max_channels=8),
    ".mp3": Format("mp3", "MP3", _MP3_RATES, 2, by_ffmpeg=True),
    ".m4a": Format("ipod", "AAC", _AAC_RATES, 2, by_ffmpeg=True),
    ".ogg": Format("OGG", "VORBIS", range(1, 200_001), 255),
    ".opus": Format("OGG", "OPUS", _OPUS_RATES, 255),
    ".aiff": Format("AIFF"),
    ".aif": Format("AIFF"),
    ".au": Format("AU"),
    ".caf": Format("CAF"),
    ".rf64": Format("RF64"),
    ".sph": Format("NIST"),
    ".w64": Format("W64"),
}

_OTHER_AUDIO = ".aac .ac3 .aifc .amr .ape .bwf .m4b .mka .mp2 .nist .oga .snd .voc .wave .wma .wv"
_VIDEO = ".3g2 .3gp .3gpp .avi .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .webm .wmv"
READABLE_ENDINGS = frozenset([*FORMATS, *_OTHER_AUDIO.split(), *_VIDEO.split()])


def output_format(path: PathLike, layout: Layout | None = None) -> Format:
    """The format that a name asks for, refused if it cannot keep the rate and the channels."""
    ending = Path(path).suffix.lower()
    if ending not in FORMATS:
        raise ValueError(f"cannot write {path}; end its name with one of {' '.join(FORMATS)}")
    if layout is None:
        return FORMATS[ending]
    keeps_opus = ending == ".ogg" and layout.subtype == "OPUS"
    chosen = FORMATS[".opus" if keeps_opus else ending]
    if layout.sample_rate not in chosen.rates:
        raise ValueError(f"{path}: {ending} cannot hold {layout.sample_rate} Hz; use .flac or .wav")
    if layout.n_channels > chosen.max_channels:
        raise ValueError(f"{path}: {ending} cannot hold {layout.n_channels} channels; use .wav")
    return chosen
