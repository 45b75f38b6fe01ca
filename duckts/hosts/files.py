"""Writing a file so that nobody ever finds it half written."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft path with the same suffix, which takes the place of `path` if the block succeeds."""
    if path.exists() and not path.is_file():  # /dev/stdout or a named pipe must stay what it is
        yield path
        return
    path = path.resolve()
    draft = path.with_name(f".{os.urandom(6).hex()}.{path.name}")
    try:
        draft.touch(0o600 if path.exists() else 0o666)  # the file that it replaces may be private
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
