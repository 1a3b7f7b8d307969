"""The parameters of a run. Values may arrive as text, from the command line or from papermill."""

import difflib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args, get_origin

from sepkit.corpora.manifests import VOICEBANK_METRICS
from sepkit.corpora.mixing import LEAD_IN_SECONDS
from sepkit.options import Option, Parameter, parameters
from sepkit.samples import MAX_SAMPLE_RATE, MIN_SAMPLE_RATE

_Names = tuple[str, ...] | None
_Items = tuple[Any, ...] | None


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """What to run. Make one with `RunSettings.check`. None leaves the choice to the corpus."""

    corpus: Annotated[
        str, Option("demo (the default), standard, field, voicebank, a CSV file or a folder.")
    ] = "demo"
    split: Annotated[Literal["dev", "test"], Option("test (the default), or dev to tune.")] = "test"
    methods: Annotated[
        tuple[Any, ...], Option("Names, name[option=value], module:function, folders, or default.")
    ] = ("default",)
    noises: Annotated[_Names, Option("Noise types or conditions, their families, or all.")] = None
    snrs: Annotated[tuple[float, ...] | None, Option("In dB, such as -5,0,5.", -60, 100)] = None
    per_cell: Annotated[
        int | Literal["all"] | None, Option("Mixtures for each noise and SNR, or all.", 1, 100_000)
    ] = None
    seed: Annotated[int, Option("Chooses the mixtures.", 0, 2**32)] = 0
    workers: Annotated[int | None, Option("Processes; by default, one a core.", 1, 1024)] = None
    output: Annotated[str, Option("The folder for results; results by default.")] = "results"
    sample_rate: Annotated[
        int | None, Option("In Hz; by default, the corpus's.", MIN_SAMPLE_RATE, MAX_SAMPLE_RATE)
    ] = None
    lead_in: Annotated[float, Option("Seconds of noise before speech.", 0, 10)] = LEAD_IN_SECONDS
    metrics: Annotated[_Items, Option("Names, default, or module:function.")] = None
    baseline: Annotated[str | None, Option("The row that differences are taken from.")] = None
    preset: Annotated[Literal["voicebank"] | None, Option("voicebank: its rate and metrics.")] = (
        None
    )
    speech_folder: Annotated[str | None, Option("Your own clean speech.")] = None
    noise_folder: Annotated[str | None, Option("Your own noises, to mix in.")] = None
    noisy_folder: Annotated[str | None, Option("Noisy recordings, alone or as pairs.")] = None
    scheduler: Annotated[str | None, Option("The address of a Dask scheduler.")] = None
    recompute: Annotated[_Names, Option("Rows to compute again, even if unchanged.")] = None
    retry_failed: Annotated[bool, Option("Run again the rows that failed last time.")] = False
    save_audio: Annotated[bool, Option("Write every output as a WAV file.")] = False
    keep_gb: Annotated[float, Option("Disk space for outputs to score later.", 0)] = 6.0

    @classmethod
    def check(cls, **given: Any) -> RunSettings:
        """Convert each parameter, refusing an unknown name or a bad value. None is the default."""
        known = PARAMETERS
        for name in given.keys() - known.keys():
            raise ValueError(f"unknown parameter {name!r}; {suggest(name, known)}")
        values = {k: _convert(known[k], value) for k, value in given.items() if value is not None}
        if values.get("preset"):
            values = {"sample_rate": 16000, "metrics": VOICEBANK_METRICS} | values
        return cls(**values)


PARAMETERS = parameters.__wrapped__(RunSettings)


def _convert(parameter: Parameter, value: Any) -> Any:
    if get_origin(parameter.kind) is tuple:
        each = replace(parameter, kind=get_args(parameter.kind)[0], default=())
        items = [_convert(each, item) for item in _as_list(value)]
        if not items:
            raise ValueError(f"{parameter.name} must not be empty")
        # Adding zero turns -0.0 into the 0.0 that names the same mixtures.
        return tuple(dict.fromkeys(x + 0.0 for x in items) if each.kind is float else items)
    if parameter.kind is str:
        if not isinstance(value, str | int | os.PathLike) or value == "":
            raise ValueError(f"{parameter.name} must be a name or a path, not {value!r:.80}")
        return os.path.expanduser(str(value))  # noqa: PTH111 (pathlib would turn ./demo into demo)
    return value if parameter.name == "per_cell" and value == "all" else parameter.convert(value)


def _as_list(value: Any) -> list[Any]:
    """A list, one item, or text such as "a, b[x=1,y=2]" or "[-5, 0]"."""
    if isinstance(value, str):
        text = value.strip()
        try:
            value = json.loads(text) if text.startswith(("[", "{")) else None
        except json.JSONDecodeError:
            text, value = text[1:-1] if text.endswith("]") else text, None
        if value is None:
            parts = (part.strip(" '\"") for part in re.split(r",(?![^\[]*\])", text))
            value = [part for part in parts if part]
    is_list = isinstance(value, Iterable) and not isinstance(value, Mapping)
    return list(value) if is_list else [value]


def suggest(wrong: str, names: Iterable[str]) -> str:
    """The nearest of `names` as a question, or all of them."""
    near = difflib.get_close_matches(wrong.lower(), list(names), 1)
    return f"did you mean {near[0]}?" if near else f"choose from {', '.join(names)}"
