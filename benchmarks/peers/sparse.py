"""The coders and the learners against SPAMS, the ksvd package and scikit-learn."""

import numpy as np
import spams
from ksvd import ApproximateKSVD
from sklearn.decomposition import non_negative_factorization

from benchmarks.timing import Comparison, best_time, show
from sepkit import demo
from sepkit.dictionaries.factors import exemplars, unit_columns
from sepkit.dictionaries.kl_nmf import fit_kl
from sepkit.dictionaries.ksvd import ksvd
from sepkit.dictionaries.shipped import load_shipped
from sepkit.solvers import lars, omp
from sepkit.stft import magnitudes, stft


def speech_frames(n_frames):
    """Magnitudes of the demo speech in the paper's analysis: float32 (129, n_frames)."""
    analysis = load_shipped("paper").analysis
    speech = np.concatenate([demo.speech(name, 8000) for name in demo.speech_names()])
    frames = magnitudes(stft(speech, 8000, analysis), analysis)
    frames = frames[:, frames.any(axis=0)]
    chosen = np.random.default_rng(0).choice(frames.shape[1], n_frames, replace=False)
    return np.asfortranarray(frames[:, chosen] / frames.mean())


def error(X, D, codes):
    return np.linalg.norm(X - D @ codes) / np.linalg.norm(X)


def coders():
    X, D = speech_frames(4000), np.asfortranarray(load_shipped("paper").atoms)
    # SPAMS's omp is the order-recursive kind, which is sepkit's with look_ahead.
    peer = lambda: spams.omp(X, D, L=10, eps=0.0, numThreads=1)  # noqa: E731
    ours, theirs = error(X, D, omp(X, D, 10, look_ahead=True)), error(X, D, peer().toarray())
    assert ours <= 1.01 * theirs, (ours, theirs)
    yield Comparison(
        "OMP (order-recursive), 4,000 frames, 129 x 1,000, 10 atoms",
        "SPAMS",
        best_time(lambda: omp(X, D, 10, look_ahead=True), repeats=5),
        best_time(peer, repeats=5),
        f"relative error {ours:.4f} and {theirs:.4f}",
    )

    peer = lambda: spams.lasso(X, D=D, L=10, lambda1=0.0, mode=2, numThreads=1)  # noqa: E731
    ours, theirs = error(X, D, lars(X, D, 10)), error(X, D, peer().toarray())
    assert ours <= 1.01 * theirs, (ours, theirs)
    yield Comparison(
        "LARS, 4,000 frames, 129 x 1,000, 10 atoms",
        "SPAMS",
        best_time(lambda: lars(X, D, 10), repeats=5),
        best_time(peer),
        f"relative error {ours:.4f} and {theirs:.4f}",
    )


def ksvd_learner():
    X, learned = speech_frames(4000), {}

    def peer():
        np.random.seed(0)  # noqa: NPY002 (the package draws from the global state)
        model = ApproximateKSVD(256, max_iter=5, tol=0, transform_n_nonzero_coefs=5)
        learned["peer"] = model.fit(X.T.astype(float)).components_.T

    def ours():
        learned["ours"] = ksvd(X, 256, n_nonzero=5, n_iter=5).atoms

    seconds, peer_seconds = best_time(ours), best_time(peer, repeats=1, warm_up=False)
    our_error, peer_error = (error(X, D, omp(X, D, 5)) for D in learned.values())
    assert our_error <= 1.01 * peer_error, (our_error, peer_error)
    yield Comparison(
        "K-SVD, 4,000 frames, 129 x 256, 5 atoms, 5 iterations",
        "ksvd",
        seconds,
        peer_seconds,
        f"relative error {our_error:.4f} and {peer_error:.4f}",
    )


def divergence(V, W, H):
    model = np.maximum(W @ H, 1e-12).astype(float)
    return np.sum(V * np.log(np.maximum(V, 1e-12) / model) - V + model)


def nmf_learner(sparsity, learn_atoms):
    """sepkit's time to the objective of scikit-learn's default 200 iterations, from one start."""
    V = np.ascontiguousarray(speech_frames(2000))
    W = exemplars(V, 128)
    W = unit_columns(W + 0.1 * W.mean(axis=1, keepdims=True))
    H, found = fit_kl(V, W, sparsity=sparsity, n_iter=0).codes, []
    # scikit-learn's own l1 weight grows at each iteration when the atoms are fixed. It is given
    # the same penalty as one more feature, which is 0 in the data and `sparsity` in each atom.
    peer_V = np.vstack([V, np.zeros_like(V[0])]).T.copy()
    peer_W = np.vstack([W, np.full_like(W[0], sparsity)]).T.copy()

    def peer():
        found[:] = non_negative_factorization(
            peer_V,
            H.T.copy() if learn_atoms else None,
            peer_W.copy(),
            n_components=128,
            init="custom",
            update_H=learn_atoms,
            solver="mu",
            beta_loss="kullback-leibler",
            tol=0.0,
        )

    def ours(n_iter):
        return fit_kl(V, W, n_fixed=0 if learn_atoms else 128, sparsity=sparsity, n_iter=n_iter)

    peer_seconds = best_time(peer, repeats=2, warm_up=False)
    target = divergence(peer_V, found[0], found[1])
    n_iter = 1 + next(i for i, value in enumerate(ours(120).history) if value <= target)
    result = ours(n_iter)
    reached = divergence(V, result.atoms, result.codes) + sparsity * result.codes.sum()
    assert reached <= target, (reached, target)
    task = "learning" if learn_atoms else "fixed atoms"
    yield Comparison(
        f"KL-NMF, 2,000 frames, 129 x 128, {task}, sparsity {sparsity:g}",
        "scikit-learn",
        best_time(lambda: ours(n_iter), warm_up=False),
        peer_seconds,
        f"objective {reached:.0f} in {n_iter} iterations and {target:.0f} in 200",
    )


def comparisons():
    yield from coders()
    yield from ksvd_learner()
    # scikit-learn cannot hold atoms at unit norm, so it has our objective only in these two cases.
    yield from nmf_learner(0.0, learn_atoms=True)
    yield from nmf_learner(1.0, learn_atoms=False)


if __name__ == "__main__":
    show(comparisons())
