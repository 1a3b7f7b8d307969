MISTAKES = {
    "rival_gradient": [
        ("D @ C - X", "X - D @ C", "Check the sign"),
        ("2 * lambda_d", "4 * lambda_d", "twice too large"),
        ("2 * lambda_d", "2", "lambda_d multiplies"),
        ("2 * lambda_d", "lambda_d", "penalty's part is not"),
    ],
    "update_with_gaps": [
        ("known * X", "X", "ruined bins"),
        ("W.T @ known", "W.sum(axis=0)[:, None]", "known bins only"),
        (" + lambda_h", "", "lambda_h in the denominator"),
    ],
}
