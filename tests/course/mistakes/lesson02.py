MISTAKES = {
    "split_estimate": [
        ("np.linalg.solve(A.T @ A, A.T @ estimate)", "(A.T @ estimate / (A**2).sum(0))", "at once"),
        ("/ (s @ s)", "/ np.linalg.norm(s)", "nearest multiple"),
    ],
    "segmental_snr": [
        ("10 * np.log10", "20 * np.log10", "twice too large"),
        ("speech / error", "speech.sum() / error.sum()", "average the decibels"),
        ("-10, 35", "-100, 100", "limit each frame"),
    ],
}
