MISTAKES = {
    "mix_at_snr": [
        ("/ 20", "/ 10", "amplitude, not power"),
        ("-snr_db", "snr_db", "sign is reversed"),
        (" / np.linalg.norm(v)", "", "Use both norms"),
    ],
    "best_equaliser": [
        ("(s_stft * y_stft.conj()).real", "abs(s_stft * y_stft)", "angle between"),
        (
            ".sum(axis=1) / (abs(y_stft) ** 2).sum(axis=1)",
            " / abs(y_stft) ** 2 @ np.ones(30) / 30",
            "do not average",
        ),
        ("floor, 1)", "0, 1)", "outside"),
    ],
}
