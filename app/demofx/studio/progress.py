"""How long work says how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and out of how many


def unreported(doing: str, done: int, total: int) -> None:
    pass
