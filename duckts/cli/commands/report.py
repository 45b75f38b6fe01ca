"""Write one HTML page on every series in a file.

examples:
  duckts report sales.csv --time month --value revenue --key store item -o report.html
  duckts report orders.csv --time placed --value units --every '1 day' --aggregate sum --fill 0 -o orders.html

The page has a sortable table of all series, then the forecast, decomposition and residual checks of
those that most need a look. It needs no network. Making it needs the extra duckts[plot].
"""

import argparse

from duckts.cli.arguments import (
    add_series_arguments,
    add_time_arguments,
    number_or_text,
    output_path,
    time_options,
)
from duckts.cli.messages import CommandError, say
from duckts.cli.pictures import drawing
from duckts.hosts.files import replacing

_DRAWN, _MOST_DRAWN = 24, 1000


def configure(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=output_path([".html", ".htm"]),
        metavar="OUT",
        help="an .html file",
    )
    parser.add_argument(
        "--horizon",
        type=number_or_text,
        metavar="H",
        help="of the forecast and the backtest: steps, or a span such as '2 years' (default: a season)",
    )
    parser.add_argument("--model", metavar="M", help="such as ets or 'log(arima)' (default: auto)")
    parser.add_argument(
        "--draw", type=int, default=_DRAWN, metavar="N", help="the most series to draw (default: %(default)s)"
    )
    add_time_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    if not 0 <= arguments.draw <= _MOST_DRAWN:
        raise CommandError(f"--draw must be from 0 to {_MOST_DRAWN:,}")
    with drawing():
        from duckts.cli.input.series import load_series
        from duckts.hosts.python import connect
        from duckts.plots.report.page import make_report
        from duckts.plots.workspace import Workspace

        options = {"horizon": arguments.horizon, "model": arguments.model} | time_options(arguments)
        with connect() as con:
            series = load_series(con, arguments)
            series.call("ts_summary", time_options(arguments)).limit(0).fetchall()  # checks the columns
            space = Workspace(con, series.name)
            report = make_report(
                space, arguments.file.name, series.time, series.value, series.keys, options, arguments.draw
            )
    with replacing(arguments.output) as draft:
        draft.write_text(report.html, encoding="utf-8", newline="\n")
    say(f"{report.failed:,} of {report.series:,} series failed; {report.drawn:,} drawn in {arguments.output}")
