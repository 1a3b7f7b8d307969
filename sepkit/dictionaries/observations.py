"""From recordings to the matrices that a learner sees, in bounded memory (lesson 05)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sepkit.dictionaries.blocks import to_blocks
from sepkit.samples import as_samples
from sepkit.stft import Analysis, magnitudes, stft

_PIECE_SECONDS = 20
_PAUSE_DB = 25  # frames this far below a piece's loud ones would teach the room, not the source


@dataclass(frozen=True)
class Observations:
    """Blocks of magnitudes in columns, and the length of the sound that they were drawn from."""

    training: np.ndarray
    held_out: np.ndarray
    seconds: float


def draw_observations(
    recordings: Iterable[ArrayLike],
    sample_rate: int,
    analysis: Analysis,
    n_frames: int,
    limit: int,
    seed: int,
) -> Observations:
    """Draw up to `limit` blocks evenly from all the recordings, leaving pauses out.

    Each piece of up to 20 s is brought to one level, and its last tenth is held out.
    """
    rng, rows = np.random.default_rng(seed), n_frames * analysis.n_bins(sample_rate)
    training, held_out = _Reservoir(rows, limit, rng), _Reservoir(rows, max(limit // 10, 1), rng)
    seconds = 0.0
    for piece in _pieces(recordings, _PIECE_SECONDS * sample_rate):
        seconds += len(piece) / sample_rate
        spectrogram = magnitudes(stft(piece, sample_rate, analysis), analysis)
        norms = np.linalg.norm(spectrogram, axis=0)
        loud = np.quantile(norms[norms > 1e-3 * norms.max()], 0.9)
        kept = np.flatnonzero(norms > loud * 10 ** (-_PAUSE_DB / 20))
        blocks = to_blocks(spectrogram / loud, n_frames)
        cut = len(kept) - len(kept) // 10
        training.offer(blocks, kept[:cut])
        held_out.offer(blocks, kept[cut:])
    return Observations(training.columns(), held_out.columns(), seconds)


def _pieces(recordings: Iterable[ArrayLike], length: int) -> Iterator[np.ndarray]:
    """Every channel of every recording, cut up, centred and scaled. Silent pieces are skipped."""
    for recording in recordings:
        samples = as_samples(recording, "each recording")
        for channel in np.atleast_2d(samples.T):
            for piece in np.array_split(channel, len(channel) // length + 1):
                if len(piece) and np.ptp(piece) > 0:
                    yield ((piece - piece.mean()) / np.ptp(piece)).astype(np.float32)


class _Reservoir:
    """A uniform sample of a stream of columns: each draws a ticket, and the lowest are kept."""

    def __init__(self, rows: int, size: int, rng: np.random.Generator) -> None:
        self.rng, self.tickets = rng, np.full(size, np.inf)
        self.kept = np.empty((size, rows), np.float32)

    def offer(self, matrix: np.ndarray, columns: np.ndarray) -> None:
        size = len(self.tickets)
        tickets = np.append(self.tickets, self.rng.random(len(columns)))
        wins = tickets < np.partition(tickets, size)[size] if len(columns) else tickets < 0
        entering = np.flatnonzero(wins[size:])
        places = np.flatnonzero(~wins[:size])[: len(entering)]
        self.tickets[places] = tickets[size + entering]
        self.kept[places] = matrix[:, columns[entering]].T

    def columns(self) -> np.ndarray:
        return self.kept[np.flatnonzero(self.tickets < np.inf)].T
