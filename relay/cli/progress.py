"""Showing on a terminal that a slow command is at work. Scripts and pipes see none of it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(doing: str, *, quiet: bool = False) -> Iterator[Callable[[str], None]]:
    """Show what is being done and for how long, until it ends. Yield a function that adds how far
    it has come."""
    if quiet or not sys.stderr.isatty():
        yield lambda far: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    with Progress(
        SpinnerColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description} {task.fields[far]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    ) as shown:
        task = shown.add_task(f"{doing}…", total=None, far="")
        yield lambda far: shown.update(task, far=far)
