"""Writes reference.md from the declarations: `make reference`."""

from collections.abc import Sequence
from pathlib import Path

from duckts.functions import declarations
from duckts.functions.declaration import Declaration, SeriesFunction
from duckts.functions.help import shown_default, signature
from duckts.functions.options import Option
from duckts.functions.time_options import COMMON_OPTIONS

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference

`make reference` writes this page from the functions' declarations. `FROM ts_help()` gives the same in SQL.
Signatures are those of the table form; [Calling functions](calling.md) has the grouped form, and the key,
time, `note` and `error` columns. The examples run on `sales`, which is `duckts.sample()`."""


def page() -> str:
    functions = declarations().values()
    index = [f"| [`{f.name}`](#{f.name}) | {f.doc.splitlines()[0]} |" for f in functions]
    parts = [
        INTRODUCTION,
        "\n".join(["| Function | Gives |", "|---|---|", *index]),
        "## Options of every function of series",
        options_table(COMMON_OPTIONS),
        *map(entry, functions),
    ]
    return "\n\n".join(parts) + "\n"


def entry(function: Declaration) -> str:
    parts = [f"## {function.name}", f"`{signature(function)}`", function.doc]
    if options := getattr(function, "options", ()):
        parts.append(options_table(options))
    if columns := getattr(function, "columns", ()):
        rows = f"Rows: {function.shape.value}. " if isinstance(function, SeriesFunction) else ""
        parts.append(f"{rows}Columns: {', '.join(f'`{name}`' for name in columns)}.")
    return "\n\n".join([*parts, f"```sql\n{function.example.strip()};\n```"])


def options_table(options: Sequence[Option]) -> str:
    rows = [
        f"| `{option.name}` | {option.doc[0].upper()}{option.doc[1:].rstrip('.')}. | {option.kind.allowed} "
        f"| {'required' if option.required else shown_default(option) or ''} |"
        for option in options
    ]
    return "\n".join(["| Option | Meaning | Takes | Default |", "|---|---|---|---|", *rows])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
