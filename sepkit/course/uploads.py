"""The playground's panel for a reader's own recording: upload it, compare methods, take it home."""

import base64
import html
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

import ipywidgets
import numpy as np

from sepkit.audio import open_audio, write_audio
from sepkit.course.examples import mixture
from sepkit.course.widgets import LABEL_STYLE, Panel, slider
from sepkit.files import Settings, enhance_file
from sepkit.storage import describe_error

EXCERPT_SECONDS = 6
OUTPUT_FOLDER = Path("cleaned")
MAX_LINK_BYTES = 20_000_000  # a link holds the whole file, inside the page


def explore_recording(view: Callable[..., None], **controls: ipywidgets.Widget) -> None:
    """`explore` for `view(noisy, sample_rate, **values)`, on an excerpt of a file of one's own.

    The controls must include `method` and `max_attenuation_db`, which then clean the whole file.
    """
    RecordingPanel(view, controls).show()


def uploaded_file(value: Mapping[str, Any] | Sequence[Any]) -> tuple[str, bytes]:
    """The name and content of a FileUpload's value: a dictionary in ipywidgets 7, a tuple in 8."""
    if isinstance(value, Mapping):
        name, file = list(value.items())[-1]
        return name, bytes(file["content"])
    return value[-1]["name"], bytes(value[-1]["content"])


def output_path(name: str, method: str) -> Path:
    """A name for the result that is safe on any system, and that no file has yet."""
    stem = "".join(c if c.isalnum() or c in " -_" else "_" for c in PureWindowsPath(name).stem)
    endings = ("" if number == 1 else f"-{number}" for number in count(1))
    paths = (OUTPUT_FOLDER / f"{stem[:50]}-{method}{ending}.wav" for ending in endings)
    return next(path for path in paths if not path.exists())


def download_link(path: Path) -> str:
    """HTML that offers a file through the browser, wherever the kernel runs."""
    name = html.escape(path.name)
    saved = f"Saved as {html.escape(path.as_posix())}."
    if path.stat().st_size > MAX_LINK_BYTES:
        return f"{saved} It is too large for a link: download it from Jupyter's file browser."
    data = base64.b64encode(path.read_bytes()).decode()
    link = f'<a download="{name}" href="data:audio/wav;base64,{data}"><u>Download {name}</u></a>'
    return f"{saved} {link}"


class RecordingPanel:
    """A `Panel` on the chosen file, with the controls that choose it and save the result."""

    def __init__(
        self, view: Callable[..., None], controls: Mapping[str, ipywidgets.Widget]
    ) -> None:
        self.view = view
        self.folder = tempfile.TemporaryDirectory()
        self.path, self.name = Path(self.folder.name, "demo.wav"), "demo.wav"
        example = mixture("birds", snr_db=0, speech="english_man_2")
        write_audio(self.path, example.noisy, example.sample_rate)

        place = slider("place in file (%)", range(0, 101, 10), 0)
        self.panel = Panel(self._view_excerpt, {**controls, "place": place})
        self.upload = ipywidgets.FileUpload(multiple=False)
        self.typed = ipywidgets.Text(
            description="or type its path",
            continuous_update=False,
            style=LABEL_STYLE,
            layout={"width": "430px"},
        )
        self.button = ipywidgets.Button(description="Clean the whole file", button_style="primary")
        self.button.layout.width = "180px"
        self.message = ipywidgets.HTML("Showing a demo mixture until you choose a file.")
        self.upload.observe(self._on_upload, "value")
        self.typed.observe(self._on_path, "value")
        self.button.on_click(self.save)

    def show(self) -> None:
        """Display the controls and the first excerpt."""
        row = ipywidgets.HBox([self.upload, self.typed, self.button], layout={"flex_flow": "wrap"})
        self.panel.show(row, self.message)

    def save(self, _button: Any = None) -> None:
        """Clean the whole file with the present settings, and offer the result."""
        values = self.panel.values
        output = output_path(self.name, values["method"])
        self.message.value = "Cleaning..."
        with self._reporting(self.path, self.name):
            settings = Settings(values["method"], max_attenuation_db=values["max_attenuation_db"])
            enhance_file(self.path, output, settings)
            self.message.value = download_link(output)

    def _on_upload(self, change: Mapping[str, Any]) -> None:
        if change["new"]:
            name, content = uploaded_file(change["new"])
            # A name from outside is never used as a path; the content decides the format.
            with tempfile.NamedTemporaryFile(dir=self.folder.name, delete=False) as file:
                file.write(content)
            self._choose(Path(file.name), name)

    def _on_path(self, change: Mapping[str, Any]) -> None:
        if typed := change["new"].strip().strip("\"'"):  # Windows copies a path with quotes
            self._choose(Path(typed).expanduser(), typed)

    def _choose(self, path: Path, name: str) -> None:
        with self._reporting(path, name):
            if not _excerpt(path, 0)[0].size:
                raise ValueError(f"{path} holds no sound; record it again")
            self.path, self.name = path, name
            self.message.value = html.escape(f"Showing {name}.")
            self.panel.render.cache_clear()
            self.panel.refresh()

    def _view_excerpt(self, place: int, **values: Any) -> None:
        self.view(*_excerpt(self.path, place), **values)

    @contextmanager
    def _reporting(self, path: Path, name: str) -> Iterator[None]:
        """Put what is wrong with a file on the page, under the name that its owner knows."""
        with warnings.catch_warnings(record=True) as caught:
            try:
                yield
            except (ValueError, OSError) as error:
                reason = describe_error(error).replace(str(path), name)
                self.message.value = f"<b>{html.escape(reason)}</b>"
        for warning in caught:
            self.message.value += f"<br>{html.escape(str(warning.message))}"


def _excerpt(path: Path, place: int) -> tuple[np.ndarray, int]:
    """A few seconds of a file as one channel, from `place` percent of the way through it."""
    recording = open_audio(path)
    rate = recording.layout.sample_rate
    start = int(max(recording.seconds - EXCERPT_SECONDS, 0) * place / 100 * rate)
    channels = recording.read(start, start + EXCERPT_SECONDS * rate)
    # The loudest channel rather than their mean, in which two microphones could cancel.
    return channels[:, np.square(channels).sum(axis=0).argmax()], rate
