"""Sound in a notebook."""

from collections.abc import Mapping

import numpy as np
from IPython.display import display

from sepkit.audio.players import players_html


def listen(clips: Mapping[str, np.ndarray], sample_rate: int, *, peak: float | None = None) -> None:
    """Show a titled player for each clip, all with one gain (see `players_html`)."""
    page = players_html(clips, sample_rate, peak=peak)
    display({"text/html": page, "text/plain": f"[sound: {'; '.join(clips)}]"}, raw=True)
