"""Controls for a function that prints, plots and plays.

`ipywidgets.interact` hides exceptions, recomputes what it has shown before, and leaves nothing in a
saved notebook. A `Panel` raises, remembers, and leaves its first figure for readers with no kernel.
"""

import html
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
from IPython.display import display
from IPython.utils.capture import capture_output

from sepkit.jupyter import WIDGET_TYPE

LOOK = {"style": {"description_width": "130px"}, "layout": {"width": "360px", "max_width": "98%"}}

shown: list[Panel] = []  # every panel of this kernel, for `try_extremes`


def slider(label: str, values: Iterable[float], value: float) -> ipywidgets.SelectionSlider:
    """A slider that steps through `values`, starts at `value`, and reports on release."""
    options = [(f"{option:g}", option) for option in values]
    return ipywidgets.SelectionSlider(
        options=options,
        value=value,
        description=label,
        continuous_update=False,
        **LOOK,
    )


def choice(label: str, options: Iterable[Any], value: Any = None) -> ipywidgets.Dropdown:
    """A menu of `options` that starts at `value`, or at the first."""
    options = list(options)
    return ipywidgets.Dropdown(
        options=options,
        value=options[0] if value is None else value,
        description=label,
        **LOOK,
    )


def explore(view: Callable[..., Any], **controls: ipywidgets.Widget) -> None:
    """Show `view(**values)` under the controls, and again whenever one changes.

    `view` may print, plot and `listen`.
    It must depend on its arguments alone: results are cached.
    """
    Panel(view, controls).show()


@dataclass(frozen=True)
class Rendering:
    """All that one call of a view showed, as HTML; its (base64 PNG, alt text); what it returned."""

    page: str
    figures: tuple[tuple[str, str], ...]
    result: Any


def render(view: Callable[..., Any], values: Mapping[str, Any]) -> Rendering:
    """Call a view and collect its figures and players, followed by what it printed."""
    plt.show()  # figures that are still open belong to the cell, not to the view
    try:
        with capture_output() as captured:
            result = view(**values)
            plt.show()
    finally:
        plt.close("all")
    parts, figures = [], []
    for output in captured.outputs:
        if "image/png" in output.data:
            alt = output.metadata.get("image/png", {}).get("alt", "The figure for these settings")
            figures.append((output.data["image/png"], alt))
            source = f"data:image/png;base64,{output.data['image/png']}"
            parts.append(f'<img alt="{html.escape(alt)}" style="max-width:100%" src="{source}">')
        else:
            parts.append(output.data.get("text/html") or _text(output.data.get("text/plain", "")))
    parts.append(_text(captured.stdout + captured.stderr))
    return Rendering("".join(f"<div>{part}</div>" for part in parts), tuple(figures), result)


def _text(text: str) -> str:
    return f'<pre style="line-height:1.35;white-space:pre-wrap">{html.escape(text)}</pre>'


class Panel:
    """A view, its controls and its latest output."""

    def __init__(self, view: Callable[..., Any], controls: Mapping[str, ipywidgets.Widget]) -> None:
        self.controls = controls
        self.output = ipywidgets.HTML()
        self.status = ipywidgets.Label()
        self.result: Any = None  # what the view last returned
        self.listeners: list[Callable[[], None]] = []  # called after each refresh
        self.render = lru_cache(maxsize=32)(lambda **values: render(view, values))
        for control in controls.values():
            control.observe(self.refresh, "value")

    @property
    def values(self) -> dict[str, Any]:
        """What the controls are set to."""
        return {name: control.value for name, control in self.controls.items()}

    def refresh(self, _change: Any = None) -> None:
        """Show the view for the current values, or the error that it raised."""
        self.status.value, self.result = "Working...", None
        try:
            rendering = self.render(**self.values)
            self.output.value, self.result = rendering.page, rendering.result
        except Exception as error:
            self.output.value = _text(f"{type(error).__name__}: {error}")
            raise
        finally:
            self.status.value = ""
            for listener in self.listeners:
                listener()

    def forget(self) -> None:
        """Refresh after a change to something that the view reads besides its controls."""
        self.render.cache_clear()
        self.refresh()

    def show(self, *above: ipywidgets.Widget, below: Sequence[ipywidgets.Widget] = ()) -> None:
        """Display the panel, with its first figure as the form for readers without a kernel."""
        self.refresh()
        shown.append(self)
        row = ipywidgets.HBox([*self.controls.values(), self.status], layout={"flex_flow": "wrap"})
        box = ipywidgets.VBox([*above, row, self.output, *below])
        given = [c for c in self.controls.values() if c.value not in (None, "")]
        settings = "; ".join(f"{c.description}: {c.value}" for c in given)
        forms = {
            WIDGET_TYPE: {"model_id": box.model_id, "version_major": 2, "version_minor": 0},
            "text/plain": f"Run the notebook to get the controls. Shown here for {settings}.",
        }
        metadata = {}
        for figure, alt in self.render(**self.values).figures[:1]:
            forms["image/png"], metadata["image/png"] = figure, {"alt": alt}
        display(forms, raw=True, metadata=metadata)

    def extremes(self) -> Iterator[dict[str, Any]]:
        """Each slider's ends in turn, every entry of the menus side by side, and two corners."""
        options = {name: _option_values(control) for name, control in self.controls.items()}
        menus = [name for name in options if isinstance(self.controls[name], ipywidgets.Dropdown)]
        for step in range(max((len(options[name]) for name in menus), default=0)):
            yield self.values | {name: options[name][step % len(options[name])] for name in menus}
        for end in (0, -1):
            corner = {name: values[end] for name, values in options.items()}
            yield from (self.values | {name: corner[name]} for name in corner if name not in menus)
            yield corner


def _option_values(control: ipywidgets.Widget) -> list[Any]:
    options = getattr(control, "options", [control.value])
    return [option[1] if isinstance(option, tuple) else option for option in options]


def try_extremes() -> None:
    """Call every view shown so far at the extremes of its controls. Tests end each lesson so."""
    for panel in shown:
        for values in panel.extremes():
            try:
                with warnings.catch_warnings():
                    for category in (UserWarning, RuntimeWarning):
                        warnings.simplefilter("error", category)
                    panel.render(**values)
            except Exception as error:
                error.add_note(f"with the controls at {values}")
                raise
