"""Semi-supervised sparse KL-NMF (lesson 08): Y ~ W_s H_s + W_n H_n, with an l1 penalty on H_s.

The speech atoms W_s are fixed. The `rank` noise atoms W_n are learned from the mixture itself, or
are fixed too if there is a noise sample or a noise dictionary. Free atoms will take speech if they
can, as Chen and Ellis warn, so the divergence counts the pauses `pause_weight` times over.
"""

from typing import Annotated

import numpy as np

from sepkit.dictionaries.blocks import from_blocks, to_blocks
from sepkit.dictionaries.factors import unit_columns
from sepkit.dictionaries.kl_nmf import fit_kl, kl_nmf
from sepkit.dictionaries.shipped import load_shipped
from sepkit.enhancers.methods.shared import options
from sepkit.enhancers.methods.shared.colour import colour_atoms
from sepkit.enhancers.methods.shared.composite import compose, spread
from sepkit.enhancers.methods.shared.pauses import find_pauses, moving_average, noisiness
from sepkit.enhancers.model import Estimate, MagnitudeModel, Setting, ratio_mask
from sepkit.options import Option

_PAUSE_SHARE = 0.3
_BLIND_RANK, _INFORMED_RANK = 3, 8
_BLIND_ROUNDS, _INFORMED_ROUNDS = 12, 16
_SMOOTHING_MS = 48


def nmf(
    setting: Setting,
    *,
    dictionary: options.SpeechAtoms = None,
    noise_dictionary: options.NoiseAtoms = None,
    rank: Annotated[
        int | None, Option("noise atoms to learn: 3, or 8 from a noise sample", 1, 256)
    ] = None,
    sparsity: Annotated[float, Option("the cost of speech atoms; more removes more", 0, 10)] = 0.3,
    pause_weight: Annotated[
        float, Option("how much more a pause shapes the noise atoms; 1 is plain NMF", 1, 1e4)
    ] = 100.0,
    channel: options.Channel = True,
    adaptive: options.Adaptive = True,
    n_iter: Annotated[
        int | None, Option("rounds of fitting: 12, or 16 if the noise is given", 1, 10_000)
    ] = None,
    mask_power: options.MaskPower = 1.6,
    seed: options.Seed = 0,
) -> MagnitudeModel:
    """Sparse KL-NMF with a fixed speech dictionary and a noise of chosen rank."""
    composite = compose(setting, dictionary or load_shipped("speech"), noise_dictionary)
    analysis, n_frames = composite.analysis, composite.n_frames
    speech_atoms = _nonnegative(composite.speech_atoms)
    n_speech = speech_atoms.shape[1]
    known = None if composite.noise_atoms is None else _nonnegative(composite.noise_atoms)
    if composite.noise_blocks is not None:
        known = _learn_atoms(composite.noise_blocks, rank or _INFORMED_RANK, seed)
    rounds = n_iter or (_BLIND_ROUNDS if known is None else _INFORMED_ROUNDS)

    def estimate(mixture: np.ndarray) -> Estimate:
        voice, caution = speech_atoms, 0.0
        if channel:
            voice, caution = colour_atoms(voice, mixture, analysis)
        pauses = find_pauses(mixture, analysis, _PAUSE_SHARE, caution)
        V = to_blocks(mixture, n_frames)
        noise_atoms = known
        if noise_atoms is None:
            noise_atoms = _learn_atoms(V[:, pauses], rank or _BLIND_RANK, seed)
        W = np.hstack([unit_columns(voice), noise_atoms])
        # The cleaner the recording, the cheaper speech atoms are, and the dearer the others.
        noisy = noisiness(mixture, pauses) if adaptive else 1.0
        costs = np.where(np.arange(W.shape[1]) < n_speech, noisy, (1 - noisy) ** 2)
        # The penalty is on the magnitude that an atom explains, whatever its shape.
        weights = sparsity * costs * W.sum(axis=0)
        # The objective is proportional to a column's scale, so scaling a column weights it.
        emphasis = np.where(pauses, np.float32(pause_weight), np.float32(1))
        n_fixed = n_speech if known is None else W.shape[1]
        fit = fit_kl(V * emphasis, W, n_fixed=n_fixed, sparsity=weights, n_iter=rounds)

        codes = fit.codes / emphasis
        speech = from_blocks(fit.atoms[:, :n_speech] @ codes[:n_speech], n_frames)
        noise = from_blocks(fit.atoms[:, n_speech:] @ codes[n_speech:], n_frames)
        width = _SMOOTHING_MS / analysis.hop_ms
        removed = (1 - 0.3 * caution) * moving_average(noise, width)
        gain = ratio_mask(moving_average(speech, width), removed, mask_power)
        parts = {"speech": speech, "noise": noise, "speech_codes": codes[:n_speech]}
        parts |= {"noise_codes": codes[n_speech:], "pauses": pauses[None].astype(np.float32)}
        return Estimate(gain, parts, fit.history)

    return MagnitudeModel(
        analysis, estimate, composite.n_bins, block_seconds=3, max_attenuation_db=26, in_order=False
    )


def _nonnegative(atoms: np.ndarray) -> np.ndarray:
    """The positive part of each atom, taken the way up that has more of it."""
    return unit_columns(
        np.maximum(atoms * np.where(atoms.sum(axis=0) < 0, -1, 1).astype(np.float32), 0)
    )


def _learn_atoms(blocks: np.ndarray, rank: int, seed: int) -> np.ndarray:
    blocks = blocks[:, spread(blocks.shape[1], 600)] + np.float32(1e-9)
    return kl_nmf(blocks, min(rank, blocks.shape[1]), sparsity=3.0, n_iter=12, seed=seed).atoms
