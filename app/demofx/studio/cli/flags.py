"""Gives a command the options that `opening.options` lists."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_args

import typer

from demofx.core.errors import InputError, quoted
from demofx.studio.opening.options import Options


def _by_address(settings: list[str]) -> dict[str, object]:
    """An address may be given twice: its base, and then a formula on top."""
    from demofx.studio.show.setting import Setting

    values: dict[str, object] = {}
    for setting in settings:
        address, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {quoted(setting)}")
        before = values.get(address := address.strip())
        values[address] = Setting(before, formula=value) if before and "value" in value else value
    return values


def _parameter(name: str) -> inspect.Parameter:
    flag = get_args(Options.__annotations__[name])[1]
    option = typer.Option(flag.names, metavar=flag.metavar, help=flag.help, show_default=False)
    annotation = Annotated[flag.type | None, option]  # type: ignore[name-defined]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def takes_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the shared options to a command, whose `**options` then gets those that were typed."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        arguments["params"] = _by_address(arguments["params"] or [])
        command(**{name: value for name, value in arguments.items() if value is not None})

    *own, _ = inspect.signature(command).parameters.values()
    parameters = [*own, *map(_parameter, Options.__annotations__)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
