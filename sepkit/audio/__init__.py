"""Audio files to samples, and back: whole, or in chunks for recordings of any length."""

from sepkit.audio.formats import FORMATS, output_format
from sepkit.audio.reading import find_audio_files, open_audio, read_audio, read_mono
from sepkit.audio.recording import Layout, Recording
from sepkit.audio.writing import AudioWriter, write_audio

__all__ = [
    "FORMATS",
    "AudioWriter",
    "Layout",
    "Recording",
    "find_audio_files",
    "open_audio",
    "output_format",
    "read_audio",
    "read_mono",
    "write_audio",
]
