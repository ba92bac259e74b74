"""Makes a flag of every training option, so that the two cannot drift apart."""

import inspect
from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Annotated, Any

import typer

from charrec.checks import flag
from charrec.cli.output import as_flag
from charrec.errors import OptionError
from charrec.training.options import OPTIONS

Command = Callable[..., None]
# `--help` names the flags that it does not describe, but for the solvers' many parameters.
_NAMED_PARAMETERS = ("epochs", "goal", "lr", "mc", "mu", "decay")


def with_training_flags(shown: Mapping[str, str]) -> Callable[[Command], Command]:
    """Replaces a command's `**options`. `--help` describes those in `shown`, by metavar."""

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        made = [_parameter(name, shown.get(name)) for name in OPTIONS]
        everything = typer.Option(
            "--help-all",
            help="describe every option",
            callback=_help_all,
            is_eager=True,
            expose_value=False,
        )
        last = _keyword("help_all", Annotated[bool, everything], False)
        own = [one.replace(kind=one.KEYWORD_ONLY) for one in own]
        parameters = [*made, *own, last]

        def wrapper(help_all: bool = False, **values: Any) -> None:
            command(
                **{
                    name: _joined(name, value) if name in OPTIONS else value
                    for name, value in values.items()
                }
            )

        wrapper.__doc__ = command.__doc__
        wrapper.__annotations__ = {one.name: one.annotation for one in parameters}
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        return wrapper

    return decorate


def other_flags(shown: Mapping[str, str]) -> str:
    names = [
        name
        for name, option in OPTIONS.items()
        if name not in shown and (option.group != "Solver" or name in _NAMED_PARAMETERS)
    ]
    groups = groupby(names, lambda name: OPTIONS[name].group)
    return "See --help-all for " + "; ".join(
        f"{group}: {' '.join(map(as_flag, own))}" for group, own in groups
    )


def _parameter(name: str, metavar: str | None) -> inspect.Parameter:
    group, check, meaning = OPTIONS[name]
    option = typer.Option(
        as_flag(name) + ("/--no-header" if name == "header" else ""),
        help=meaning,
        metavar=metavar or ("" if check is flag else "X"),
        hidden=metavar is None,
        show_default=False,
        rich_help_panel="Data"
        if metavar and group == "Tables"
        else "Recipe"
        if metavar is not None and group != "Data"
        else group,
    )
    return _keyword(
        name, Annotated[bool | None if check is flag else list[str] | None, option], None
    )


def _joined(name: str, given: list[str] | bool | None) -> object:
    """A flag that is repeated adds to its list, so that none of its values is dropped unseen."""
    if not isinstance(given, list):
        return given
    if len(given) > 1 and name in ("text", "font", "sheet", "start"):
        raise OptionError(f"{as_flag(name)} can be given only once")
    return given if name == "data" and len(given) > 1 else ",".join(given) or None


def _keyword(name: str, annotation: object, default: object) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _help_all(context: typer.Context, asked: bool) -> None:
    if asked:
        for parameter in context.command.params:
            vars(parameter)["hidden"] = False
        context.command.epilog = None
        print(context.get_help())
        raise typer.Exit
