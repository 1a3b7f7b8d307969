MISTAKES = {
    "rank_one_correlation": [("np.correlate", "np.convolve", "reversed")],
    "best_gain": [
        (" + lambda_w * (w0 @ w0))", ")", "towards 1"),
        ("0.5, 2)", "0, 2)", "outside"),
    ],
}
