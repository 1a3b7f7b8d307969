import runpy
from pathlib import Path

import numpy as np
import pytest

from sepkit.course.checks import CORRECT, WRONG, verdict

same_text = runpy.run_path(Path(__file__).parents[2] / "notebooks" / "conftest.py")["same_text"]


@pytest.mark.parametrize(
    ("body", "advice"),
    [
        (lambda s: None, "`return` missing"),
        (lambda s: s[:5], "shape (200,), not (5,)"),
        (lambda s: s / 0, "NaN or infinity"),
        (lambda s: "s", "not a str"),
        (lambda s: (s, 1), "kind of result"),
        (lambda s: s.lenght, "raised AttributeError"),
    ],
)
def test_common_slips_get_advice_and_no_traceback(body, advice):
    def mix_at_snr(s, v, snr_db):
        return body(s)

    said = verdict(1, mix_at_snr)
    assert said.startswith(WRONG)
    assert advice in said


def test_a_right_answer_may_work_in_place():
    def mix_at_snr(s, v, snr_db):
        v *= np.sqrt((s @ s) / (v @ v) / 10 ** (snr_db / 10))
        s += v
        return s

    assert verdict(1, mix_at_snr).startswith(CORRECT)


def test_a_renamed_answer_is_told_the_names():
    with pytest.raises(ValueError, match="keep its name: mix_at_snr"):
        verdict(1, lambda: 0)


@pytest.mark.parametrize(
    ("stored", "new", "same"),
    [
        ("SDR  9.9 dB", "SDR 10.0 dB", True),
        ("SDR 9.9 dB", "SDR 9.7 dB", False),
        ("SDR 1.2 dB", "SDR -1.2 dB", False),
        ("SDR 1.2 dB", "SIR 1.2 dB", False),
        ("SDR 1.2 dB", "SDR nan dB", False),
        ("1.2 3.4", "1.2", False),
        ("87 iterations", "89 iterations", True),
        ("rank 2", "rank 3", False),
        ("error 3e-16", "error 8.1e-09", True),
        ("error 3e-16", "error 2e-03", False),
        ("gap 1.2e-03", "gap 1.5e-03", False),
    ],
)
def test_nbval_forgives_another_cpu_and_nothing_more(stored, new, same):
    assert same_text(stored, new) == same
