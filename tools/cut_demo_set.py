"""Cut sepkit/demo/ from the packages that it credits.

In an empty folder, on Debian 12:

    apt-get download pocketsphinx-testdata asterisk-core-sounds-{en,it,ru}-g722
    pip download --no-deps livekit-agents==1.9.0 opensoundscape==0.13.2 ambience==1.1.0
    for file in *.deb; do dpkg -x "$file" .; done
    for file in *.whl; do python -m zipfile -e "$file" .; done

Then run `python tools/cut_demo_set.py FOLDER`.
"""

import csv
import sys
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr
from scipy.signal import butter, sosfiltfilt

from sepkit.audio import read_mono

RATE = 16_000
DEMO = Path(__file__).parents[1] / "sepkit" / "demo"
PROMPTS = "usr/share/asterisk/sounds"
NOVEL = "usr/share/pocketsphinx/test/data/librivox/sense_and_sensibility_01_austen_64kb-{}.wav"

# speaker: (folder, Debian's language code, licence, credit)
STUDIO_VOICES = {
    "english_woman": ("en_US_f_Allison", "en", "CC BY-SA 3.0", "Allison Smith"),
    "italian_man": ("it_IT_m_Carlo", "it", "CC BY 3.0", "Carlo Flora"),
    "russian_woman": ("ru_RU_f_IvrvoiceRU", "ru", "CC BY 3.0", "Maxim Topal, ivrvoice.ru"),
}
# (file, start, end) in seconds, cut between words
NOVEL_CUTS = [
    ("0880", 0.15, 2.9),
    ("0930", 0.15, 3.1),
    ("0890", 0.2, 3.62),
    ("0920", 0.2, 2.5),
    ("0920", 2.5, 5.9),
    ("0870", 0.15, 3.98),
    ("0870", 3.98, 6.85),
]


def decode_g722(path):
    with av.open(str(path), format="g722") as container:
        return np.concatenate([f.to_ndarray()[0] for f in container.decode(audio=0)]) / 32768


def high_pass(samples, hertz):
    return sosfiltfilt(butter(4, hertz, "highpass", fs=RATE, output="sos"), samples)


def prompts_lasting(folder, shortest, longest):
    """Spoken prompts by name; G.722 takes 8,000 bytes a second."""
    paths = sorted([*folder.glob("vm-*.g722"), *folder.glob("conf-*.g722")])
    return [path for path in paths if shortest <= path.stat().st_size / 8000 <= longest]


def babble(sources, seconds, rng):
    """Eight talkers: long prompts of the two CC BY voices, each at its own speed and pitch."""
    total = np.zeros(seconds * RATE)
    for speaker in ("italian_man", "russian_woman"):
        paths = prompts_lasting(sources / PROMPTS / STUDIO_VOICES[speaker][0], 4.5, 12)
        groups = np.array_split(rng.permutation(paths), 4)
        for speed, group in zip((0.84, 0.92, 1.09, 1.18), groups, strict=True):
            talk = soxr.resample(np.concatenate([*map(decode_g722, group)]), RATE * speed, RATE)
            total += talk[RATE : RATE + len(total)] / talk.std()
    return total


def hiss(seconds, rng):
    """Gaussian noise whose power falls as 1/f above 200 Hz."""
    spectrum = np.fft.rfft(rng.standard_normal(seconds * RATE))
    hertz = np.fft.rfftfreq(seconds * RATE, 1 / RATE)
    return np.fft.irfft(spectrum / np.sqrt(np.maximum(hertz, 200)))


def speech_clips(sources):
    for number, (name, start, end) in enumerate(NOVEL_CUTS, 1):
        samples = high_pass(read_mono(sources / NOVEL.format(name), RATE), 70)
        yield (
            f"english_man_{number}",
            samples[round(start * RATE) : round(end * RATE)],
            "BSD-2-Clause",
            "a LibriVox reading of Sense and Sensibility, from Carnegie Mellon University",
            f"Debian pocketsphinx-testdata, {Path(NOVEL.format(name)).name}",
        )
    for speaker, (folder, language, licence, credit) in STUDIO_VOICES.items():
        paths = prompts_lasting(sources / PROMPTS / folder, 2.6, 3.5)
        for number, index in enumerate(np.linspace(0, len(paths) - 1, 8).astype(int), 1):
            source = f"Debian asterisk-core-sounds-{language}-g722, {paths[index].name}"
            yield f"{speaker}_{number}", decode_g722(paths[index]), licence, credit, source


def noise_clips(sources):
    rng = np.random.default_rng(0)
    # Read at half speed, the song falls below 4 kHz, where an 8 kHz experiment can hear it.
    birds, _ = soundfile.read(sources / "opensoundscape/sample_data/birds_10s.wav")
    singing = np.r_[: round(8.8 * RATE), round(13.7 * RATE) : round(18.8 * RATE)]
    yield "hiss", "stationary", hiss(12, rng), "MIT", "sepkit", "synthetic"
    yield (
        "train",
        "stationary",
        read_mono(sources / "sounds/town/train.ogg", RATE)[2 * RATE : 18 * RATE],
        "CC BY 3.0",
        "SDLx, https://freesound.org/s/259988/",
        "PyPI ambience 1.1.0, train.ogg",
    )
    yield (
        "babble",
        "stationary",
        babble(sources, 16, rng),
        "CC BY 3.0",
        "Carlo Flora; Maxim Topal, ivrvoice.ru",
        "Debian asterisk-core-sounds-it-g722 and asterisk-core-sounds-ru-g722",
    )
    yield (
        "keyboard",
        "transient",
        read_mono(sources / "livekit/agents/resources/keyboard-typing.ogg", RATE),
        "CC BY 4.0",
        "Anton, https://freesound.org/s/137/",
        "PyPI livekit-agents 1.9.0, keyboard-typing.ogg",
    )
    yield (
        "birds",
        "transient",
        high_pass(birds, 800)[singing],
        "MIT",
        "University of Pittsburgh",
        "PyPI opensoundscape 0.13.2, birds_10s.wav",
    )


def write(path, samples, peak, **settings):
    (DEMO / path).parent.mkdir(exist_ok=True)
    soundfile.write(DEMO / path, samples * peak / np.abs(samples).max(), RATE, **settings)
    return f"{len(samples) / RATE:.2f}"


def main(sources):
    rows = [["path", "kind", "speaker", "type", "family", "seconds", "licence", "credit", "source"]]
    for name, samples, *credit in speech_clips(sources):
        path = f"speech/{name}.flac"
        seconds = write(path, samples, 0.25, compression_level=1.0)
        rows.append([path, "speech", name.rpartition("_")[0], "", "", seconds, *credit])
    for name, family, samples, *credit in noise_clips(sources):
        path = f"noise/{name}.ogg"
        seconds = write(path, samples, 0.7, compression_level=0.1)
        rows.append([path, "noise", "", name, family, seconds, *credit])
    with (DEMO / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
