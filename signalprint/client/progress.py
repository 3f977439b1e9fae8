"""A progress bar, where someone is there to see it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

# Takes a label and a share from 0 to 1.
Show = Callable[[str, float], None]


def is_watched() -> bool:
    return _in_notebook() or (sys.stderr is not None and sys.stderr.isatty())


def progress_bar() -> AbstractContextManager[Show]:
    """The bar leaves nothing behind."""
    return _notebook_bar() if _in_notebook() else _terminal_bar()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _notebook_bar() -> Iterator[Show]:
    """Rich's would need ipywidgets."""
    output = sys.modules["IPython.display"].display({"text/plain": ""}, raw=True, display_id=True)

    def show(label: str, share: float) -> None:
        bar = f'<progress value="{share:.3f}" style="width:20em"></progress> {label} {share:.0%}'
        output.update({"text/html": bar, "text/plain": f"{label} {share:.0%}"}, raw=True)

    try:
        yield show
    finally:
        output.update({"text/plain": ""}, raw=True)


@contextmanager
def _terminal_bar() -> Iterator[Show]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1)
        yield lambda label, share: bar.update(task, description=label, completed=share, refresh=True)
