"""The progress bar on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from demofx.studio.progress import Progress


class _RateColumn(bars.ProgressColumn):
    def render(self, task: bars.Task) -> Text:
        return Text(f"{task.speed:.1f}/s" if task.speed else "")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    columns = (
        "{task.description}",
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        _RateColumn(),
        bars.TimeRemainingColumn(),
        "left",
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:
        task = display.add_task("Starting", total=None)

        def report(doing: str, done: int, total: int) -> None:
            shown = display.tasks[0]
            if doing != shown.description or done < shown.completed:
                display.reset(task, description=doing, total=total)
            display.update(task, completed=done)

        yield report
