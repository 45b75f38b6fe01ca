import argparse
import datetime
import gzip

import duckdb
import pytest

from duckts.cli.arguments import add_series_arguments
from duckts.cli.input.series import load_series
from duckts.cli.messages import CommandError

PLAIN = "shop,day,sold\n007,2024-01-12,1234.5\n007,2024-01-13,2\n"
ROWS = [("007", datetime.date(2024, 1, 12), 1234.5), ("007", datetime.date(2024, 1, 13), 2.0)]


@pytest.fixture
def read(tmp_path):
    def read_file(content, *options, name="data.csv"):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        parser = argparse.ArgumentParser()
        add_series_arguments(parser)
        columns = "--time", "day", "--value", "sold", "--key", "shop"
        with duckdb.connect() as con:
            series = load_series(con, parser.parse_args([str(tmp_path / name), *columns, *options]))
            return con.table(series.name).fetchall()

    return read_file


def dated(*days):
    return "shop,day,sold\n" + "".join(f'a,"{day}",1\n' for day in days)


def valued(*values, separator=","):
    rows = [("shop", "day", "sold"), *(("a", str(n), f'"{value}"') for n, value in enumerate(values))]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r\n", 1),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", ", "),
        PLAIN.replace("shop,day,sold", '"Shop",DAY ,Sold'),
        "shop;day;sold\n007;12.01.2024;1.234,5\n007;13.01.2024;2\n",
        "Sold by day and shop\n\nsep=,\n" + PLAIN,
        PLAIN.replace("5\n", "5\n\n  \n,,\n") + "\n\n",
        '"A title\nof two lines",,\n' + PLAIN,
        '"a wrapped\nheading",' + PLAIN.replace("007", ",007"),
        PLAIN + "007 Total,,1236.5\n,Grand total,1236.5\n",
    ],
)
def test_layouts(read, content):
    assert read(content) == ROWS


@pytest.mark.parametrize(
    "spelling",
    ["%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%m/%d/%Y 00:00", "%Y-%m-%dT00:00:00"],
)
def test_date_spellings(read, spelling):
    days = [day for _, day, _ in ROWS]
    assert [row[1] for row in read(dated(*(day.strftime(spelling) for day in days)))] == days


def test_two_digit_years_are_read_where_only_one_order_fits(read):
    assert read(dated("31-Jan-24", "1-Feb-24"))[1][1] == datetime.date(2024, 2, 1)
    assert read(dated("1/31/24", "2/1/24"))[1][1] == datetime.date(2024, 2, 1)


def test_a_two_digit_year_is_not_decades_ahead(read):
    assert read(dated("31-Jan-68"))[0][1] == datetime.date(1968, 1, 31)


def test_a_spreadsheets_months_and_date_numbers(read):
    months = [datetime.date(2023, 12, 1), datetime.date(2024, 1, 1), datetime.date(2024, 2, 1)]
    assert [row[1] for row in read(dated("Dec-23", "Jan-24", "Feb-24"))] == months
    assert read(dated(45292.25), "--date-format", "spreadsheet")[0][1] == datetime.datetime(2024, 1, 1, 6)
    assert read(dated(45292), "--date-format", "counter")[0][1] == 45292


def test_times_of_day_and_zones_are_kept(read):
    assert read(dated("1/13/2024 1:30 PM"))[0][1] == datetime.datetime(2024, 1, 13, 13, 30)
    (_, early, _), (_, late, _) = read(dated("2024-03-31T01:00:00+01:00", "2024-03-31T03:00:00+02:00"))
    assert late.timestamp() - early.timestamp() == 3600


def test_months_and_counters_are_left_to_the_functions(read):
    assert [row[1] for row in read(dated("2024 Q1", "2024 Q2"))] == ["2024 Q1", "2024 Q2"]
    assert [row[1] for row in read(dated(202401, 202402))] == [202401, 202402]


def test_ambiguous_dates_are_refused_until_the_format_is_given(read):
    content = dated("01/02/2024", "01/03/2024", "01/04/2024")
    with pytest.raises(CommandError, match=r"ambiguous: '01/02/2024'.*--date-format %d/%m/%Y"):
        read(content)
    assert read(content, "--date-format", "%d/%m/%Y")[0][1] == datetime.date(2024, 2, 1)
    assert read(content, "--date-format", "%m/%d/%Y")[0][1] == datetime.date(2024, 1, 2)


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "serial"])
def test_years_of_monthly_dates_settle_the_reading_aloud(read, capsys, spelling):
    days = [datetime.date(2023 + n // 12, n % 12 + 1, 1) for n in range(14)]
    epoch = datetime.date(1899, 12, 30)
    texts = [(day - epoch).days if spelling == "serial" else day.strftime(spelling) for day in days]
    assert [row[1] for row in read(dated(*texts))] == days
    assert "reading" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (valued("1.234", "1e3", "n/a", ""), [], [1.234, 1000, None, None]),
        (valued("1,234.5", "-1,234,567"), [], [1234.5, -1234567]),
        (valued("1\u00a0234,5", "0,125"), [], [1234.5, 0.125]),
        (valued("$1,234.5", "-$2"), [], [1234.5, -2]),
        (valued("1,5 €", "2"), [], [1.5, 2]),
        (valued(" $1,200.00 ", " $-   ", " $(3.00)", "−4"), [], [1200, None, -3, -4]),
        (valued("1'234.5", "12,34,567"), [], [1234.5, 1234567]),
        (valued("1.5", "1.234", separator=";"), [], [1.5, 1.234]),
        (valued("1,234", "12"), ["--decimal", "."], [1234, 12]),
        (valued("1.234", "12", separator=";"), ["--decimal", ","], [1234, 12]),
    ],
)
def test_number_spellings(read, content, options, expected):
    assert [row[2] for row in read(content, *options)] == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (valued("1,234", "12"), "'1,234' may have a decimal mark or a thousands separator"),
        (valued("1.234", "12", separator=";"), "'1.234' may have a decimal mark"),
        (valued("1", "2 kg"), "'2 kg', which is not a number"),
        (valued("$1", "€2"), "not a number"),
        (valued("1,5", "2.5"), "not a number like the others"),
        (dated("2024-01-01", "soon"), "cannot read 'soon'"),
        (dated("13/01/2024", "01/14/2024"), "cannot read"),
        (PLAIN + "007,,1236.5\n", r"\(1236.5, 007\) has no"),
        (PLAIN.replace("\n007,2024-01-13", "\n,2024-01-13") + ",2024-01-14,3\n", "repeat it on every row"),
        (valued("1.200", "950", separator="\t"), "'1.200' may have a decimal mark"),
        (valued("1.200 €", "950 €"), "'1.200 €' may have a decimal mark"),
        (dated(45292, 45293, 45294), "--date-format spreadsheet"),
        (dated("01012024", "02012024"), "may be a date or a count"),
        (dated("Jan-30", "Jan-31", "Feb-01"), "may end in a year or a day"),
        (PLAIN.replace("sold", "units"), "no column 'sold'; its columns are: shop, day, units"),
        (PLAIN.replace("sold", "sold,Sold"), "more than one column"),
        (PLAIN + "007,2024-01-14,1,234\n", "Line: 4"),
        ("shop,day,sold\n", "no rows"),
        ("", "is empty"),
        (PLAIN.replace("007", "café").encode("cp1252"), "--encoding"),
    ],
)
def test_doubt_is_a_message_that_names_the_cause(read, content, message):
    with pytest.raises((CommandError, duckdb.Error), match=message):
        read(content)


def test_keys_that_look_alike_are_kept_apart_and_mentioned(read, capsys):
    assert [row[0] for row in read("shop,day,sold\nnorth,1,1\nNorth,2,1\n")] == ["north", "North"]
    assert "both 'North' and 'north'" in capsys.readouterr().err


def test_an_empty_key_among_whole_series_is_a_series(read):
    assert [row[0] for row in read(PLAIN + PLAIN.partition("\n")[2].replace("007", ""))][2:] == [None, None]


def test_encodings_and_compression(read):
    assert read(PLAIN.encode("utf-16"), "--encoding", "utf-16") == ROWS
    assert read(gzip.compress(PLAIN.encode()), name="data.csv.gz") == ROWS


@pytest.mark.parametrize("name", ["data[1].parquet", "data[1].json", "shop=9/data[1].parquet"])
def test_typed_files_are_read_whatever_their_names(read, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name.replace("[1]", "1")).write_text("another file")
    duckdb.sql(f"""COPY (FROM (VALUES ('007', DATE '2024-01-12', 1234.5::DOUBLE), ('007', '2024-01-13', 2))
                         t(Shop, day, sold)) TO '{tmp_path / name}'""")
    assert read(None, name=name) == ROWS


def test_json_does_not_guess_the_order_of_day_and_month(read):
    with pytest.raises(CommandError, match="ambiguous"):
        read('[{"shop": "a", "day": "01-02-2024", "sold": 1}]', name="data.json")


def test_workbooks(read, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    sheet = book.create_sheet("Sales")
    for row in [["Report"], [], ["Shop", "Day", "Sold"], ROWS[0], [], ROWS[1]]:
        sheet.append(row)
    book.save(tmp_path / "data.XLSX")
    assert read(None, name="data.XLSX") == ROWS
    book.copy_worksheet(sheet).append(ROWS[0])
    book.save(tmp_path / "data.XLSX")
    with pytest.raises(CommandError, match=r"\(Sales, Sales Copy\); choose one by --sheet"):
        read(None, name="data.XLSX")
    assert read(None, "--sheet", "Sales", name="data.XLSX") == ROWS
    with pytest.raises(CommandError, match="its sheets are Sheet, Sales"):
        read(None, "--sheet", "Other", name="data.XLSX")
    with pytest.raises(CommandError, match="as a workbook"):
        read(PLAIN, name="text.xlsx")


def test_merged_keys_beside_charts_and_hidden_sheets(read, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [[], ["shop", "day", "sold"], *ROWS]:
        book.active.append([None, *row])
    book.active.merge_cells("B3:B4")
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.create_chartsheet()
    book.save(tmp_path / "data.xlsx")
    assert read(None, name="data.xlsx") == ROWS
