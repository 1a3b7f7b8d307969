MISTAKES = {
    "lasso_violation": [
        ("penalty * np.sign(c)", "penalty", "optimal code does not give 0"),
        ("abs(g - penalty * np.sign(c))", "abs(abs(g) - penalty)", "sign of its c"),
        ("np.where(c != 0, active, inactive)", "inactive", "an active atom was missed"),
        ("abs(g) - penalty, 0", "g - penalty, 0", "an inactive atom was missed"),
    ],
    "best_next_atom": [
        (" / lengths", "", "Divide each absolute correlation"),
        ("abs(new.T @ r)", "new.T @ r", "absolute correlation"),
        ("np.argmax", "np.max", "not the index"),
    ],
}
