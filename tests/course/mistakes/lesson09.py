MEDIAN = "ratios[order][np.searchsorted(below, w.sum() / 2)]"

MISTAKES = {
    "robust_code": [
        (MEDIAN, "x @ w / (w @ w)", "least squares"),
        (MEDIAN, "np.median(ratios)", "weight the median"),
        (MEDIAN, "ratios.mean()", "loud bins"),
    ],
    "huber": [
        ("abs(S)", "S", "cost the same"),
        (" + lambda_s * abs(S)", "", "both terms"),
        ("soft_threshold(R, lambda_s)", "R * (abs(R) > lambda_s)", "jumps"),
    ],
}
