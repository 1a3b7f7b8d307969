"""A stretch of a recording, as a user names it: START:END."""

import math
import re
from dataclasses import dataclass
from typing import Self

_NUMBER = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
_TIME = re.compile(rf"(?:{_NUMBER}h)?(?:{_NUMBER}m)?(?:{_NUMBER}s?)?")


@dataclass(frozen=True)
class Span:
    """From `start` to `end`, in seconds."""

    start: float = 0.0
    end: float = math.inf

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise ValueError(f"{self} is empty; START must be 0 or more, and before END")

    def __str__(self) -> str:
        return f"{self.start:g}:{self.end:g}".removesuffix("inf")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "2.5:10" or "1m30:1h"; an end that is left out is that of the recording."""
        times = [_TIME.fullmatch(part.strip().lower()) for part in text.split(":")]
        if len(times) != 2 or not times[0] or not times[1]:
            raise ValueError(f"{text!r} is not START:END; write seconds (2.5:10) or 1m30:2m")
        return cls(_seconds(times[0]), _seconds(times[1]) if times[1][0] else math.inf)

    def samples(self, sample_rate: int) -> tuple[int, float]:
        """The first sample, and the one after the last."""
        stop = self.end if math.isinf(self.end) else round(self.end * sample_rate)
        return round(self.start * sample_rate), stop


def _seconds(time: re.Match[str]) -> float:
    hours, minutes, seconds = map(float, time.groups("0"))
    return 3600 * hours + 60 * minutes + seconds
