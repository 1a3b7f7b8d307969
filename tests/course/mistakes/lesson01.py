MISTAKES = {
    "mix_at_snr": [
        ("/ 20", "/ 10", "amplitude, not power"),
        ("-snr_db", "snr_db", "sign is reversed"),
        (" / np.linalg.norm(v)", "", "Use both norms"),
    ],
    "best_bounded_mask": [
        ("(s_stft * y_stft.conj()).real", "abs(s_stft * y_stft)", "angle between"),
        ("floor, 1)", "0, 1)", "outside"),
    ],
}
