"""Finds the driver that a manifest names, and checks that it can run that folder.

A manifest can name only the drivers in drivers/, so opening someone's folder runs none of their code.
"""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

from ..effect.definition import CLASSIC, HD
from ..effect.driver import Driver
from ..effect.params import Choice, Image, Number, Param, Vector
from ..errors import InputError, quoted, unknown
from ..paths import BUILT_IN_EFFECTS


class Installed(NamedTuple):
    """A driver in drivers/, known by the built-in look that it runs."""

    effect: str
    look: str

    @property
    def driver(self) -> type[Driver]:
        """Smoke's HD driver, for one, is the class Smoke in drivers/smoke/hd.py."""
        module = import_module(f"..drivers.{self.effect}.{self.look}", __package__)
        driver: type[Driver] = getattr(module, self.effect.title())
        return driver


# By the name that a manifest gives as its `driver`.
INSTALLED = {effect: Installed(effect, HD) for effect in BUILT_IN_EFFECTS} | {
    f"{effect}-{CLASSIC}": Installed(effect, CLASSIC) for effect in BUILT_IN_EFFECTS
}


def driver_of(manifest: Mapping[str, Any], own: type[Driver] | None, replaces: bool) -> type[Driver] | None:
    """The driver that runs this manifest, or None if its [[passes]] say all.

    `own` is the caller's. It stands in for a driver that is not installed, or if it `replaces`, for any.
    """
    name = str(manifest.get("driver", ""))
    if own and (replaces or (name and name not in INSTALLED)):
        driver = own
    elif name in INSTALLED:
        try:
            driver = INSTALLED[name].driver
        except ModuleNotFoundError as error:  # a standalone copy has only its own effect's drivers
            raise InputError(f"cannot load the driver {name}: {error}") from None
    elif name:
        advice = "pass one of your own in from Python, as driver=; or when standalone, edit core/drivers/"
        raise InputError(f"{unknown('driver', name, INSTALLED)} ({advice})")
    else:
        return None
    version = manifest.get("driver_version", 1)
    if str(version).removesuffix(".0") != str(driver.version):
        raise InputError(
            f"it was written for version {quoted(version)} of the driver {name or driver.__name__}, and this "
            f"one is version {driver.version}. Make a fresh copy with demofx new --from, and carry your "
            "changes over; CHANGELOG.md says what differs"
        )
    return driver


def _is_like(param: Param, original: Param) -> bool:
    """Whether Python that was written for `original` can take every value of `param`."""
    if isinstance(param, Choice) and isinstance(original, Choice):
        return set(param.options) <= set(original.options)
    if isinstance(param, Image) and isinstance(original, Image):
        return replace(param, default=original.default, help=original.help) == original
    if isinstance(param, Vector) and isinstance(original, Vector):
        return len(param.low) == len(original.low)
    return type(param) is type(original)


def check_params(driver: type[Driver], params: Mapping[str, Param], originals: Mapping[str, Param]) -> None:
    """Raises unless the manifest has the parameters that the driver needs, within the driver's limits.

    `originals` are the parameters of the built-in look that the driver was written for, if there is one.
    """
    for name in driver.needs:
        if name not in params:
            raise InputError(f"its driver needs a parameter called {name}")
        if name in originals and not _is_like(params[name], originals[name]):
            raise InputError(
                f"{name}: its driver needs it to stay a {originals[name].kind}, with the choices or the form "
                "that it came with; its default, range and help are free"
            )
    for name, (low, high) in driver.limits.items():
        if isinstance(param := params.get(name), Number) and (param.low < low or param.high > high):
            raise InputError(f"{name}: its driver can work only within a range of {low:g} to {high:g}")
