"""`sepkit course`: copy the notebooks to a folder of one's own."""

from pathlib import Path

import click

from sepkit.install import MissingExtraError, require, shipped_folder
from sepkit.storage import write_file


@click.command("course")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Copy the course's notebooks into FOLDER.

    A notebook that is already there is never replaced. To get a fresh copy of one, rename yours and
    run this again.
    """
    notebooks = sorted(shipped_folder("notebooks").glob("*.ipynb"))
    missing = [source for source in notebooks if not (folder / source.name).exists()]
    for source in missing:
        write_file(folder / source.name, source.read_bytes())

    click.echo(f"Copied {len(missing)} notebooks to {folder}.")
    if kept := len(notebooks) - len(missing):
        click.echo(f"Left {kept} that were already there as they are.")
    try:
        require("course", "jupyterlab", "ipywidgets", "matplotlib", "mir_eval")
    except MissingExtraError as error:
        click.echo(f"To run them, {error}")
    click.echo(f"In that folder, start with: jupyter lab {notebooks[0].name}")
