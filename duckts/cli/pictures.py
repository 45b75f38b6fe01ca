"""What the commands that draw have in common."""

import contextlib
from collections.abc import Iterator

from duckts.cli.messages import CommandError
from duckts.plots import PlotError, require_matplotlib


@contextlib.contextmanager
def drawing() -> Iterator[None]:
    """Stops before any work if matplotlib is absent, and makes a message of what cannot be drawn."""
    try:
        require_matplotlib()
    except ModuleNotFoundError as missing:
        raise CommandError(str(missing)) from None
    try:
        yield
    except PlotError as mistake:
        raise CommandError(str(mistake)) from None
