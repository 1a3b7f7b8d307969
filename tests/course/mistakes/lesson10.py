MISTAKES = {
    "frame_objective": [
        ("square / 2", "square", "halved"),
        ("2 * b", "b", "three terms"),
        ("codes.sum()", "len(codes)", "penalty"),
    ],
    "solve_bordered": [
        ("old - q * lean", "old", "first equation"),
        (" / (1 - g @ lean)", "", "second equation"),
    ],
}
