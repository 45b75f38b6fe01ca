"""Compiled kernels on disk, in the user's cache folder.

Numba's own cache misses edits to callees in other files, and two processes can cross its index.
Here each entry is one checksummed file, named by everything that it was compiled from.
"""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core import compiler, config, serialize
from numba.core.caching import NullCache
from numba.core.runtime import rtsys

from duckts.kernels.runtime.jit import IMPORTED_AT

_PACKAGE_PARENT = Path(__file__).parents[3]
_IMPORT = re.compile(rb"^\s*from (duckts[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    if chosen := os.environ.get("DUCKTS_CACHE_DIR"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "duckts")


class KernelCache(NullCache):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._function = function
        self._options = sorted((k, sorted(v) if isinstance(v, set) else v) for k, v in options.items())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with contextlib.suppress(OSError):
            stored = self._path(sig, target_context).read_bytes()
            checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(payload).digest():
                # Running needs only the allocator, not the compiler's registries, which load slowly.
                rtsys.initialize(target_context)
                return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        _announce_compiling()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        if data.library.has_dynamic_globals:  # addresses in this process mean nothing in the next
            return
        payload = serialize.dumps(data._reduce())
        path = self._path(sig, data.target_context)
        partial = path.with_suffix(f".{uuid.uuid4().hex}")
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            partial.write_bytes(hashlib.sha256(payload).digest() + payload)
            partial.replace(path)
        except OSError:
            with contextlib.suppress(OSError):
                partial.unlink()
            _announce(f"cannot write to {path.parent}; set DUCKTS_CACHE_DIR to keep the compiled code")

    def _path(self, sig: Any, target_context: Any) -> Path:
        module, name = self._function.__module__, self._function.__qualname__
        versions = sys.version, numba.__version__, np.__version__
        target = target_context.codegen().magic_tuple(), config.BOUNDSCHECK, int(config.OPT)
        identity = repr((module, name, str(sig), self._options, versions, target, _source_digest(module)))
        return cache_folder() / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:32]}.bin"


@functools.cache
def _source_digest(module: str) -> str:
    """A digest of the module and of every module of ours that it imports, however indirectly."""
    seen, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            waiting += _read_module(name)[1]
    return hashlib.sha256(b"".join(_read_module(name)[0] for name in sorted(seen))).hexdigest()


@functools.cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """A module's source, and the dotted names that it imports. A name that is no module has neither."""
    stem = _PACKAGE_PARENT.joinpath(*name.split("."))
    loaded = getattr(sys.modules.get(name), "__file__", None)
    paths = [Path(loaded)] if loaded else [stem.with_suffix(".py"), stem / "__init__.py"]
    source = b"".join(path.read_bytes() for path in paths if path.is_file())
    if any(IMPORTED_AT < _changed_at(path) <= time.time() for path in paths if path.is_file()):
        # Upgraded under a running process, whose code may be older than the file: share none of it.
        source += uuid.uuid4().bytes
    imports = []
    for parent, members in _IMPORT.findall(source):
        imports += [parent, *(parent + b"." + member for member in re.findall(rb"\w+", members))]
    return source, [dotted.decode() for dotted in imports]


def _changed_at(path: Path) -> float:
    status = path.stat()
    return max(status.st_mtime, status.st_ctime)  # an installer may keep a file's own mtime


def _announce_compiling() -> None:
    _announce("compiling for this machine; it takes some seconds, on first use only")


@functools.cache
def _announce(message: str) -> None:
    print(f"duckts: {message}", file=sys.stderr, flush=True)
