import math

import pytest

from sepkit.files import Span


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [("2.5:10", 2.5, 10), (":.5", 0, 0.5), ("3:", 3, math.inf), ("1m30 : 1H2m3.5s", 90, 3723.5)],
)
def test_parse(text, start, end):
    assert Span.parse(text) == Span(start, end)


@pytest.mark.parametrize(
    "text", ["", "5", "1:30:2:00", "5:2", "2:2", "-1:2", "nan:3", "9" * 400 + ":"]
)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="START"):
        Span.parse(text)
