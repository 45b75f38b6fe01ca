"""Writing the extension's files for this Python environment."""

import hashlib
import importlib.util
import os
import platform
import sys
import sysconfig
import tempfile
from pathlib import Path

from duckts.hosts.extension.compiler import PREBUILT, SOURCE, compile_loader
from duckts.hosts.extension.versions import SLOT_SHIFT
from duckts.hosts.files import replacing

_SETTINGS_BYTES = 16384  # as in loader.c
_PACKAGES = ("duckts", "numpy", "numba", "pyarrow", "scipy")


class InstallError(Exception):
    """This machine lacks something that the extension needs."""


def default_folder() -> Path:
    """One folder per environment, since the files name their Python."""
    data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
    environment = hashlib.sha256(os.fsencode(f"{sys.prefix}\0{SOURCE}")).hexdigest()[:8]
    return Path(data, "duckts", environment)


def install(folder: Path | None = None) -> Path:
    """Bring the files in the folder up to date, and return the one to LOAD."""
    if os.name != "posix":
        raise InstallError("the extension needs Linux or macOS; `duckts sql` works without it")
    folder = (folder or default_folder()).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    loader = _loader(folder)
    settings = [str(_shared_python()), sys.executable, _path_setup()]
    for version in SLOT_SHIFT:
        companion = loader + _trailer([*settings, version], "C_STRUCT_UNSTABLE", version)
        _update(companion_path(folder, version), companion)
    extension = folder / "duckts.duckdb_extension"
    _update(extension, loader + _trailer([*settings, str(folder)], "C_STRUCT", "v1.5.6"))
    return extension


def companion_path(folder: Path, version: str) -> Path:
    return folder / version / "duckts_macros.duckdb_extension"


def load_statement(extension: Path) -> str:
    return "LOAD '{}';".format(str(extension).replace("'", "''"))


def _loader(folder: Path) -> bytes:
    if PREBUILT.exists():
        return PREBUILT.read_bytes()
    built = folder / f"loader-{hashlib.sha256(SOURCE.read_bytes()).hexdigest()[:16]}.bin"
    if not built.exists():
        with tempfile.TemporaryDirectory() as scratch:
            try:
                compile_loader(Path(scratch, "loader"))
            except OSError as error:
                raise InstallError(
                    f"the extension needs a C compiler ({error}); install one, or use `duckts sql`"
                ) from error
            _update(built, Path(scratch, "loader").read_bytes())
    return built.read_bytes()


def _shared_python() -> Path:
    stem = f"libpython{sysconfig.get_config_var('LDVERSION')}"
    libraries = Path(sysconfig.get_config_var("LIBDIR"))
    for folder in Path(sys.base_prefix, "lib"), libraries:
        for parent in folder, folder / (sysconfig.get_config_var("MULTIARCH") or ""):
            for suffix in ".so.1.0", ".so", ".dylib":
                if (parent / (stem + suffix)).exists():
                    return parent / (stem + suffix)
    raise InstallError(
        f"the extension needs Python's shared library, and {libraries} has no {stem}.so "
        f"(on Debian and Ubuntu: apt install {stem}); `duckts sql` works without it"
    )


def _path_setup() -> str:
    """The loader's Python ignores PYTHONPATH and the user's site, where our packages may be."""
    specs = filter(None, map(importlib.util.find_spec, _PACKAGES))
    folders = list(dict.fromkeys(str(Path(spec.origin).parents[1]) for spec in specs if spec.origin))
    return f"import sys; sys.path[:0] = [folder for folder in {folders!a} if folder not in sys.path]"


def _trailer(settings: list[str], abi: str, duckdb_version: str) -> bytes:
    """The loader's settings, then DuckDB's footer: eight fields, last first, and an empty signature."""
    system = "osx" if sys.platform == "darwin" else sys.platform
    machine = {"x86_64": "amd64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
    libc = "_musl" if "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "") else ""
    fields = ["", "", "", abi, "", duckdb_version, f"{system}_{machine}{libc}", "4"]
    block = os.fsencode("\0".join(settings)).ljust(_SETTINGS_BYTES, b"\0")
    return block + b"".join(field.encode().ljust(32, b"\0") for field in fields) + bytes(256)


def _update(path: Path, content: bytes) -> None:
    # Replaced, never rewritten: a running host has the old file mapped.
    if not path.exists() or path.read_bytes() != content:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:
            draft.write_bytes(content)
