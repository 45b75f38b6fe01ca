"""The wanted columns of a workbook, as text."""

from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from duckts.cli.input.header import HEADER_WITHIN, find_header, lacking, places_in
from duckts.cli.messages import CommandError


def read_workbook(path: Path, sheet_name: str | None, decimal_mark: str, wanted: list[str]) -> pa.Table:
    """wanted: time, value and keys."""
    has_merges = path.suffix.lower() != ".ods"  # calamine cannot tell of those
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = _sheet_names(book, sheet_name, path)
        sheets = [book.get_sheet_by_name(name, load_merged_cells=has_merges) for name in names]
    except CalamineError as error:
        raise CommandError(f"cannot read {path} as a workbook: {error}") from error
    sheet = _sheet_with(wanted, sheets, path)
    top = _top_rows(sheet)
    found = find_header(top, wanted, path)
    grid, columns = sheet.to_python(skip_empty_area=False), {}
    for order, place in enumerate(places_in(top[found], wanted)):
        is_value = order == 1
        texts = [_as_text(row[place], decimal_mark if is_value else ".") for row in grid]
        # A merged time or key holds for each of its rows, but a merged amount must count once.
        if has_merges and not is_value:
            for (first, column), (last, _) in sheet.merged_cell_ranges:
                if column == place and first > found:
                    texts[first : last + 1] = texts[first : first + 1] * len(texts[first : last + 1])
        columns[top[found][place]] = pa.array(texts[found + 1 :], pa.string())
    return pa.table(columns)


def _sheet_names(book: CalamineWorkbook, chosen: str | None, path: Path) -> list[str]:
    if chosen is None:
        shown = SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible
        names = [sheet.name for sheet in book.sheets_metadata if (sheet.typ, sheet.visible) == shown]
        return names or book.sheet_names
    if chosen not in book.sheet_names:
        raise CommandError(f"{path} has no sheet '{chosen}'; its sheets are {', '.join(book.sheet_names)}")
    return [chosen]


def _sheet_with(wanted: list[str], sheets: list[CalamineSheet], path: Path) -> CalamineSheet:
    """Or else the nearest, whose columns the message will list."""
    shortfalls = [min(len(lacking(row, wanted)) for row in [[], *_top_rows(sheet)]) for sheet in sheets]
    if shortfalls.count(0) > 1:
        names = ", ".join(sheet.name for sheet, short in zip(sheets, shortfalls, strict=True) if not short)
        raise CommandError(f"several sheets of {path} have these columns ({names}); choose one by --sheet")
    return sheets[shortfalls.index(min(shortfalls))]


def _top_rows(sheet: CalamineSheet) -> list[list[str]]:
    rows = sheet.to_python(skip_empty_area=False, nrows=HEADER_WITHIN)
    return [[_as_text(cell, ".") for cell in row] for row in rows]


def _as_text(cell: object, decimal_mark: str) -> str:
    return str(cell).removesuffix(".0").replace(".", decimal_mark) if isinstance(cell, float) else str(cell)
