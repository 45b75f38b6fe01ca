"""Draw a query's result as a PNG or SVG file.

examples:
  duckts plot "FROM ts_forecast('sales.csv', 'month', 'revenue', key := 'item', history := true)" -o next.png
  duckts plot "FROM ts_acf('sales', 'month', 'revenue', key := 'item')" -d shop.duckdb -o acf.svg
  duckts plot "FROM 'sales.csv'" --kind season --time month --value revenue --key item -o seasons.png

Without --kind, the query gives a function's result, and its columns say which picture to draw.
In a script, the last statement is drawn. This needs the extra duckts[plot].
"""

import argparse
import warnings
from typing import Any

from duckts.cli.arguments import add_time_arguments, output_path, time_options
from duckts.cli.commands.sql import read_script
from duckts.cli.messages import CommandError, say
from duckts.cli.pictures import drawing
from duckts.hosts.files import replacing
from duckts.plots import KINDS, PANELS, plot


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="SQL, a file of SQL, or - for standard input")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=output_path([".png", ".svg"]),
        metavar="FILE",
        help=".png or .svg",
    )
    parser.add_argument("-d", "--database", metavar="FILE", help="a DuckDB file to open, read-only")
    parser.add_argument(
        "--panels",
        type=int,
        default=PANELS,
        metavar="N",
        help="the most series to draw (default: %(default)s)",
    )
    parser.add_argument("--title", help="the figure's heading")
    parser.add_argument("--label", help="the name of the values on the axes")
    named = parser.add_argument_group("plots by name, where the query gives a source")
    named.add_argument("--kind", choices=KINDS)
    named.add_argument("--time", metavar="T", help="the column of dates or times")
    named.add_argument("--value", nargs="+", metavar="V", help="the column of numbers; several for scatter")
    named.add_argument(
        "--key", nargs="+", action="extend", metavar="K", help="columns that tell series apart"
    )
    named.add_argument("--lags", type=int, nargs="+", metavar="N", help="for lag: a count, or several lags")
    named.add_argument("--model", metavar="M", help="for residuals (default: auto)")
    add_time_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    with drawing():
        from duckts.hosts.python import connect
        from duckts.plots.sheet import render

        names = "kind", "time", "value", "key", "panels", "title", "label", "model"
        options: dict[str, Any] = {name: getattr(arguments, name) for name in names} | time_options(arguments)
        options["lags"] = arguments.lags[0] if len(arguments.lags or ()) == 1 else arguments.lags
        script = read_script(arguments.query)
        with connect(arguments.database or ":memory:", read_only=bool(arguments.database)) as con:
            statements = con.extract_statements(script)
            if not statements:
                raise CommandError("the query is empty")
            for statement in statements:
                result = con.sql(statement).to_arrow_table()
        with warnings.catch_warnings(record=True) as caught:
            warnings.filterwarnings("always", "Glyph .* missing")
            image = render(plot(result, **options), arguments.output.suffix[1:].lower())
    with replacing(arguments.output) as draft:
        draft.write_bytes(image)
    if any("Glyph" in str(warning.message) for warning in caught):
        say("the font lacks some characters; write an .svg, or set font.family in your matplotlibrc")
