MISTAKES = {
    "shrink_columns": [
        ("np.linalg.norm(X, axis=0)", "abs(X)", "changed direction"),
        ("np.maximum(lengths, tau)", "lengths", "exactly zero"),
        ("(1 - tau / np.maximum(lengths, tau))", "(lengths > tau)", "shorter by tau"),
        ("(1 - tau / np.maximum(lengths, tau))", "(lengths - tau).clip(0) / lengths", "by zero"),
    ],
    "lower_bound": [
        ("norm(Lambda, 2)", "norm(Lambda)", "Frobenius"),
        ("min(", "max(", "largest singular value"),
        ("abs(Lambda)", "Lambda", "count by size"),
    ],
}
