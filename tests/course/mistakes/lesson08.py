MISTAKES = {
    "silencing_weights": [
        ("norm(Y, 2)", "norm(Y)", "one singular value"),
        (".max()", ".mean()", "still be used"),
        ("np.linalg.norm(Y, 2)", "Y.max()", "still take something"),
    ],
    "weighted_z_step": [
        ("weights[:, None]", "weights", "atoms are rows"),
        (" / rho", "", "divided by rho"),
        (" * rho / (rho + epsilon)", "", "squared penalty"),
        ("H + Omega", "H - Omega", "not the minimum"),
        ("np.maximum", "np.subtract", "one-sided"),
    ],
}
