"""The benchmark notebook: reading its parameters, and running it through papermill."""

import difflib
import logging
import sys
import warnings
from collections.abc import Mapping
from typing import Any

from sepkit.benchmark.folder import OutputFolder
from sepkit.benchmark.plan import Plan, make_plan
from sepkit.benchmark.settings import PARAMETERS, RunSettings
from sepkit.install import shipped_folder

NOTEBOOK = "13_benchmark.ipynb"


def plan_from_notebook(namespace: Mapping[str, Any]) -> Plan:
    """Check a notebook's parameters, given its `globals()`.

    papermill only warns of a name that the notebook does not have. So until there is a plan, a
    plain value whose name is nearly a parameter's counts as a misspelt one.
    """
    names = list(PARAMETERS)
    near = [
        name
        for name, value in namespace.items()
        if "plan" not in namespace and isinstance(value, str | int | float | list)
        if difflib.get_close_matches(name.lower(), names, cutoff=0.85)
    ]
    # A reader needs the message, and not the line of sepkit that gave it.
    vars(warnings)["formatwarning"] = lambda message, *_, **__: f"Warning: {message}\n"
    return make_plan(RunSettings.check(**{name: namespace.get(name) for name in names + near}))


def execute_notebook(given: Mapping[str, Any], output: str) -> None:
    """Run the notebook in the working folder, and keep it as `benchmark.ipynb` in `output`."""
    import nbformat
    import papermill
    from jupyter_client.manager import AsyncKernelManager
    from nbclient.exceptions import DeadKernelError

    class OwnPython(AsyncKernelManager):
        """Ignores the installed kernels, whose `python3` may be another installation."""

        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self.kernel_spec_manager.kernel_dirs = []

    logging.getLogger("papermill").setLevel(logging.ERROR)
    # After Ctrl-C, asyncio would print the abandoned cell's traceback.
    logging.getLogger("asyncio").setLevel(logging.CRITICAL)
    lesson = nbformat.read(shipped_folder("notebooks") / NOTEBOOK, 4)
    lesson.cells = [x for x in lesson.cells if "lesson-only" not in x.metadata.get("tags", ())]
    try:
        notebook = papermill.execute_notebook(
            lesson,
            None,
            dict(given),
            progress_bar=False,
            stdout_file=sys.stderr,
            stderr_file=sys.stderr,
            start_timeout=300,
            kernel_manager_class=OwnPython,
            extra_arguments=["--log-level=CRITICAL"],
            shutdown_kernel="immediate",  # all is saved, and a graceful end can print a false error
        )
    except papermill.PapermillExecutionError as error:
        kind = "" if error.ename == "ValueError" else f"{error.ename}: "
        raise ChildProcessError(f"{kind}{error.evalue}") from error
    except DeadKernelError as error:
        raise ChildProcessError(
            "the notebook's kernel died, perhaps for lack of memory; the same command goes on"
        ) from error
    # Widgets die with the kernel; without them, a reader is shown their static figures.
    notebook.metadata.pop("widgets", None)
    for result in (result for cell in notebook.cells for result in cell.get("outputs", ())):
        result.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    OutputFolder(output).write("benchmark.ipynb", nbformat.writes(notebook))
