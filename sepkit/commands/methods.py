"""`sepkit methods`: list the methods and their options, straight from the table."""

import math

import click

from sepkit.dictionaries import Dictionary
from sepkit.enhancers.options import Parameter
from sepkit.enhancers.table import (
    DEFAULT_METHOD,
    DEFAULT_WITH_NOISE,
    METHODS,
    Method,
    choose_method,
)

_PLACEHOLDERS = {bool: "true|false", int: "N", float: "X", Dictionary: "FILE"}
_DEFAULTS = {
    DEFAULT_METHOD: "; the default",
    DEFAULT_WITH_NOISE: "; the default with a noise sample",
}


def click_options(method: Method) -> list[click.Option]:
    """A method's options for the command line. They stay text: the table converts and checks."""
    return [
        click.Option(
            [f"--{name.replace('_', '-')}", name],
            metavar="|".join(map(str, option.choices)) or _PLACEHOLDERS.get(option.kind, "TEXT"),
            help=_describe(option),
        )
        for name, option in method.options.items()
    ]


def _describe(parameter: Parameter) -> str:
    low, high = parameter.option.minimum, parameter.option.maximum
    facts = []
    if parameter.default is not None:
        default = parameter.default
        facts.append(f"default: {str(default).lower() if parameter.kind is bool else default}")
    if math.isfinite(high):
        facts.append(f"{low:g} to {high:g}" if math.isfinite(low) else f"at most {high:g}")
    elif math.isfinite(low):
        facts.append(f"at least {low:g}")
    return parameter.option.help + (f" [{'; '.join(facts)}]" if facts else "")


@click.command("methods")
@click.argument("names", nargs=-1, metavar="[METHOD]...")
@click.pass_context
def command(ctx: click.Context, names: tuple[str, ...]) -> None:
    """List the methods, and the options that `enhance` takes for each."""
    page = ctx.make_formatter()
    for method in [choose_method(name) for name in names or METHODS]:
        noise = "; can use a noise sample" if method.uses_noise else ""
        remark = _DEFAULTS.get(method.name, noise)
        page.write_text(f"{method.name}: {method.summary} (lesson {method.lesson:02}{remark})")
        rows = [(f"{o.opts[0]} {o.metavar}", o.help or "") for o in click_options(method)]
        with page.indentation():
            if rows:
                page.write_dl(rows)
        page.write_paragraph()
    click.echo(page.getvalue().rstrip())
