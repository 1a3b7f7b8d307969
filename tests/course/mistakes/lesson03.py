MISTAKES = {
    "subtraction_gain": [
        (" ** (1 / p)", "", "Is the root taken"),
        (" ** (p / 2)", "", "already squared"),
        ("(p / 2), 0)", "(p / 2), -np.inf)", "Clip at zero"),
        ("/ Y, floor)", "/ Y, floor**2)", "exactly the floor"),
    ],
    "speech_evidence": [
        (" - np.log(1 + xi)", "", "in the denominator"),
        ("np.mean", "np.sum", "not the sum"),
        ("gamma * xi /", "gamma /", "two exponents"),
    ],
}
