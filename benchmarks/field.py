"""Where each method harms a voice, and what noise it leaves, on the field corpus (docs/data.md).

    python -m benchmarks.field --split dev [--method unrolled] [--quick]

The tables of the input and the peers are kept below --output. Delete one to compute it again.
"""

import warnings
from functools import partial
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.ndimage import binary_erosion

from sepkit import benchmark
from sepkit.benchmark.peers import PEERS
from sepkit.benchmark.rows.entries import NOISY, choose_entries
from sepkit.benchmark.rows.evaluate import load_enhancer
from sepkit.corpora import field_corpus
from sepkit.corpora.corpus import CLEAN_FAMILY, SPLITS
from sepkit.corpora.mixing import mix
from sepkit.corpora.selection import Selection, select
from sepkit.metrics.harm import frame_energies, loud_frames
from sepkit.storage import write_file

DICTIONARY_METHODS = "whle,whls,sparse-coding"
# The networks are slow, so they score only the conditions that need them.
_WITH_WORDS = "clean_room,room,loud_noise"
NETWORKS = {
    "dnsmos": {"metrics": "dnsmos", "noises": "studio"},
    "wer": {"metrics": "wer", "noises": _WITH_WORDS},
    "wav2vec": {"metrics": "wer[model=facebook/wav2vec2-base-960h]", "noises": _WITH_WORDS},
}
PAUSE_ENERGY, PAUSE_MARGIN_FRAMES = 1e-6, 10
MOST_DB = 100  # for noise that is gone altogether


def benchmark_rows(**parameters):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* earlier rows were moved")
        return benchmark.run(corpus="field", **parameters).rows


def scores(entry, spec, **parameters):
    """The benchmark's rows of one method. Silence counts as the worst harm, not as no score."""
    rows = benchmark_rows(methods=[spec], **parameters)
    rows = rows[rows["method"] == entry.label].copy()
    silent = rows["error"].str.contains("digital silence")
    rows.loc[silent, rows.columns.intersection(["speech_lost", "level_drop", "wer"])] = 100
    return rows


def noise_removed(enhance, mixture):
    """By how many dB the noise falls in the pauses, and under the words.

    Under the words, flipping the noise's sign isolates what is left of it: the speech cancels in
    f(s + n) - f(s - n) (Hagerman and Olofsson 2004).
    """
    rate, noise = mixture.sample_rate, mixture.noisy - mixture.clean
    plus = enhance(mixture.noisy, rate, mixture.noise_sample)
    minus = enhance(mixture.clean - noise, rate, -mixture.noise_sample)
    speech = frame_energies(mixture.clean, rate)
    pauses = binary_erosion(speech < PAUSE_ENERGY * speech.max(), iterations=PAUSE_MARGIN_FRAMES)

    def fall(left, frames):
        share = frame_energies(left, rate)[frames].sum() / frame_energies(noise, rate)[frames].sum()
        return -10 * np.log10(max(share, 10 ** (-MOST_DB / 10)))

    under_words = fall((plus - minus) / 2, loud_frames(speech))
    return {"in_pauses": fall(plus, pauses), "under_words": under_words}


def steady_noises(entry, split):
    enhance = load_enhancer(entry)
    mixtures = map(mix, select(field_corpus(), Selection(split, noises=("steady",))))
    return pd.DataFrame(
        {"method": entry.label, "noise": mixture.noise_type, **noise_removed(enhance, mixture)}
        for mixture in mixtures
    )


def measure(spec, quick, **run):
    """Yield (name, rows) for each part of one method's results, from disk if it is not ours."""
    entry = choose_entries([spec], field_corpus())[-1]
    parts = {"scores": lambda: scores(entry, spec, **run)}
    if entry.label != NOISY:
        parts["steady"] = lambda: steady_noises(entry, run["split"])
    for name, choice in {} if quick or entry.informed else NETWORKS.items():
        parts[name] = partial(scores, entry, spec, **choice, **run)
    for name, compute in parts.items():
        if spec not in (NOISY, *PEERS):
            yield name, compute()
            continue
        kept = run["output"] / "peers" / f"{run['split']}-{spec}-{name}.csv"
        if not kept.exists():
            write_file(kept, compute().to_csv(index=False))
        yield name, pd.read_csv(kept)


def tables(parts):
    """Yield (title, table), with a column for each method."""

    def table(rows, value, by="noise", how="mean"):
        return rows.pivot_table(value, by, "method", how, sort=False)

    def by_snr(rows, value):
        means = table(rows, value, "snr")
        return pd.concat([means.rename(lambda snr: f"{snr:g} dB"), means.mean().to_frame("mean").T])

    rows = parts["scores"]
    clean, noisy = rows[rows["family"] == CLEAN_FAMILY], rows[rows["family"] != CLEAN_FAMILY]
    yield "No noise added: loud frames that drop by over 10 dB (%)", table(clean, "speech_lost")
    yield "No noise added: the largest drop in level (dB)", table(clean, "level_drop", how="max")
    yield "Steady noise removed in pauses (dB)", table(parts["steady"], "in_pauses")
    yield "Steady noise removed under the words (dB)", table(parts["steady"], "under_words")
    if "wer" in parts:
        yield "Whisper-base's word errors (%)", table(parts["wer"], "wer")
        yield "The word errors of wav2vec 2.0 (%)", table(parts["wav2vec"], "wer")
        yield "Studio voices: DNSMOS overall", by_snr(parts["dnsmos"], "dnsmos_ovrl")
    studio = rows[rows["noise"] == "studio"]
    yield "Studio voices: SI-SDR (dB)", by_snr(studio, "si_sdr")
    yield "Studio voices: wide-band PESQ", by_snr(studio, "pesq_wb")
    for value, title in (("si_sdr", "SI-SDR (dB)"), ("pesq_wb", "wide-band PESQ")):
        overall = table(noisy.assign(noise="all mixtures"), value)
        yield f"Each condition with noise: {title}", pd.concat([table(noisy, value), overall])
    totals = rows.dropna(subset="cpu_seconds").groupby("method", sort=False)
    speed = totals["duration"].sum() / totals["cpu_seconds"].sum()
    yield "Speed on one core", speed.to_frame("times real time").T
    if len(failed := rows[rows["error"].notna() & (rows["error"] != "")]):
        yield "Mixtures with no output to score", table(failed, "mixture", how="count")


@click.command(help=__doc__)
@click.option("--split", type=click.Choice(SPLITS), default="dev", show_default=True)
@click.option("--method", "methods", multiple=True, default=["unrolled", "unrolled-informed"])
@click.option("--peers", default="rnnoise,deepfilternet", show_default=True)
@click.option("--quick", is_flag=True, help="Leave out DNSMOS, words and the dictionary methods.")
@click.option("--output", type=Path, default="results/publish/field", show_default=True)
@click.option("--workers", type=int)
def main(methods, peers, quick, **run):
    parts = {}
    for spec in filter(None, [NOISY, *methods, *peers.split(",")]):
        for name, rows in measure(spec, quick, **run):
            parts[name] = pd.concat([parts.get(name), rows])
    found = dict(tables(parts))
    if not quick:
        rows = benchmark_rows(methods=DICTIONARY_METHODS, noises="telephone", **run)
        means = rows.pivot_table("si_sdr", "noise", "method", sort=False)
        found["Dictionary methods at 15 dB: SI-SDR (dB)"] = means
    for title, table in found.items():
        text = table.rename_axis(index=None, columns=None).to_string(float_format="{:.2f}".format)
        print(f"\n{title}\n{text}")


if __name__ == "__main__":
    main()
