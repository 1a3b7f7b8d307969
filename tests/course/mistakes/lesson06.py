MISTAKES = {
    "unstack": [
        ("total / copies", "total", "summed, not averaged"),
        ("total / copies", "total / n", "fewer copies"),
        ("np.split(blocks, n)", "np.split(blocks, n)[::-1]", "earliest frame"),
        ("+= ", "= ", "Use all the copies"),
    ],
    "code_with_importance": [
        ("scaled / lengths", "scaled", "length 1"),
        (" / lengths[:, None]", "", "undo the change"),
        ("w[:, None] * X", "X", "Scale the rows of X"),
        ("w[:, None]", "w[:, None] ** 2", "by w itself"),
    ],
}
