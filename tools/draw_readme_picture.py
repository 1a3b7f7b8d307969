"""Draw docs/before_and_after.png: the default method on a mixture from the demo set."""

from pathlib import Path

import matplotlib.pyplot as plt

import sepkit
from sepkit import course

plt.switch_backend("agg")
plt.show = lambda: None  # keep the figure open, to save it
course.use_style()

example = course.mixture("keyboard", snr_db=0, speech="russian_woman_1")
cleaned = sepkit.enhance(example.noisy, example.sample_rate)
panels = {"Before: speech and typing, 0 dB": example.noisy, "After": cleaned}
course.spectrograms(panels, example.sample_rate, range_db=60)
plt.savefig(Path(__file__).parents[1] / "docs" / "before_and_after.png", dpi=110)
