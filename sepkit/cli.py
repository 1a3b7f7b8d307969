"""The `sepkit` command: finds the subcommands, and turns every expected failure into one line."""

import errno
import gc
import io
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib import import_module
from typing import Any

import click

from sepkit import __version__
from sepkit.install import MissingExtraError
from sepkit.interrupts import on_signal
from sepkit.storage import describe_error

COMMANDS = ("enhance", "methods", "score", "learn", "course", "data", "benchmark")


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        hint = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
        message = " ".join(error.format_message().split()).rstrip(".")
        raise click.UsageError(message + ("" if message.endswith("?") else ".") + hint) from error
    except (ValueError, OSError, MemoryError, MissingExtraError) as error:
        if isinstance(error, OSError) and error.errno == errno.EPIPE:
            raise  # click ends quietly when the reader of a pipe has gone
        raise click.ClickException(describe_error(error)) from error
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        sys.exit(128 + signal.SIGINT)


def _tidy_exit_on_terminate() -> AbstractContextManager[None]:
    """Let `kill` unwind like Ctrl-C, so that half-written files are removed."""
    return on_signal(signal.SIGTERM, lambda number: sys.exit(128 + number))


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    click.echo(f"Warning: {message}", err=True)


class LazyGroup(click.Group):
    """Imports only the subcommand that runs, so that none pays for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            raise click.UsageError(f"no command {cmd_name!r}; choose from {', '.join(COMMANDS)}")
        return import_module(f"sepkit.commands.{cmd_name}").command

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _one_line_errors():
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors(), _tidy_exit_on_terminate(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return super().invoke(ctx)


@click.group("sepkit", cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="sepkit %(version)s")
def main() -> None:
    """Clean noisy speech, compare enhancers, and learn how they work."""
    gc.set_threshold(2000, 200)  # or loading numba goes through its own objects again and again
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows pipes cannot hold every name
