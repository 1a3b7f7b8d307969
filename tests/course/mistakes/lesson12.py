MISTAKES = {
    "mask_gradient": [
        ("Y * 0.5 *", "Y *", "twice too large"),
        ("S) * Y", "S)", "multiplied by Y"),
        (" ** 2)", ")", "finite differences"),
    ],
    "noise_activations": [
        ("(u @ (Q * Y)) / (u**2 @ Q)", "u @ Y / (u @ u)", "Weight them"),
        ("u**2", "u", "denominator"),
    ],
}
