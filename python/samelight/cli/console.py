"""Messages and progress bars, all on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from samelight.workers import Progress

_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def print_message(line: str) -> None:
    """A file's name may hold line breaks or terminal commands. They are shown, not obeyed."""
    _console.print("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress_bars() -> Iterator[Progress]:
    columns = bars.TextColumn("{task.description:10}"), bars.BarColumn(), bars.MofNCompleteColumn()
    display = bars.Progress(
        *columns,
        bars.TimeRemainingColumn(),
        console=_console,
        transient=True,
        disable=not _console.is_terminal,
    )
    tasks: dict[str, bars.TaskID] = {}

    def report(step: str, done: int, total: int) -> None:
        if step not in tasks:
            tasks[step] = display.add_task(step)
        display.update(tasks[step], completed=done, total=total)

    try:
        display.start()
        yield report
    finally:
        if not display.disable:  # stopping prints an empty line even so
            display.stop()
