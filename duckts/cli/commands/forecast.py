"""Forecast every series in a file.

examples:
  duckts forecast sales.csv --time month --value revenue --key store item --horizon 12
  duckts forecast sales.xlsx --time month --value revenue --key item --model ets -o next.parquet
  duckts forecast orders.csv --time placed --value units --every '1 day' --aggregate sum --fill 0

A series that cannot be forecast keeps its rows, with the reason in `error`, and is counted on
standard error. The exit code is 1 if every series fails or, with --strict, if any does.
"""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from duckts.cli.arguments import add_series_arguments, add_time_arguments, number_or_text, time_options
from duckts.cli.messages import CommandError, say
from duckts.cli.output import add_output_argument, is_on_screen, refuse_to_replace, write_result

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation


def configure(parser: argparse.ArgumentParser) -> None:
    add_series_arguments(parser)
    parser.add_argument(
        "--horizon",
        type=number_or_text,
        metavar="H",
        help="steps, or a span such as '2 years' (default: a season)",
    )
    parser.add_argument(
        "--model",
        action="append",
        metavar="M",
        help="such as ets or 'log(arima)'; repeat for several (default: auto)",
    )
    parser.add_argument("--level", type=float, metavar="L", help="of the interval, in percent (default: 95)")
    parser.add_argument("--history", action="store_true", help="give the past rows too")
    parser.add_argument("--strict", action="store_true", help="fail, writing nothing, if any series fails")
    add_output_argument(parser)
    add_time_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from duckts.cli.input.series import load_series
    from duckts.hosts.python import connect

    refuse_to_replace([arguments.file], arguments.output)
    options = {name: getattr(arguments, name) for name in ("horizon", "model", "level", "history", "strict")}
    with connect() as con:
        series = load_series(con, arguments)
        series.call("ts_forecast", options | time_options(arguments)).to_table("forecasts")
        forecasts, key_count = con.table("forecasts"), len(series.keys)
        total, failed, reason = _count_failures(forecasts, key_count)
        if not forecasts.filter(f"#{len(forecasts.columns)} IS NULL").limit(1).fetchall():
            raise CommandError(f"{failed:,} of {total:,} series failed: {reason}")
        write_result(_presented(forecasts, key_count, arguments), arguments.output)
    say(f"{failed:,} of {total:,} series failed" + (f", for example: {reason}" if failed else ""))


def _count_failures(forecasts: DuckDBPyRelation, key_count: int) -> tuple[int, int, str | None]:
    """The count of series, of those with an error under any model, and one reason."""
    # By position, since a key may have taken the name `error`.
    keys = ", ".join(f"#{place + 1}" for place in range(key_count))
    error = f"#{len(forecasts.columns)}"
    reasons = forecasts.aggregate(f"min({error}) AS reason", keys)
    return reasons.aggregate("count(*), count(reason), min(reason)").fetchall()[0]


def _presented(
    forecasts: DuckDBPyRelation, key_count: int, arguments: argparse.Namespace
) -> DuckDBPyRelation:
    from duckts.engine.sql_text import identifier

    *keys, time = map(identifier, forecasts.columns[: key_count + 1])
    own = {name.removeprefix("ts_"): identifier(name) for name in forecasts.columns[key_count + 1 :]}
    # Keys read from text are text, but store 10 belongs after store 9.
    order = [term for key in keys for term in (f"try_cast({key}::VARCHAR AS DOUBLE)", key)]
    ordered = forecasts.order(", ".join([*order, own["model"], time]))
    if not is_on_screen(arguments.output):
        unused = [own["quantiles"]] if arguments.history else [own["quantiles"], own["value"]]
        return ordered.project(f"* EXCLUDE ({', '.join(unused)})")
    # A table too wide for the terminal loses its middle columns, which are the forecasts.
    numbers = [own[name] for name in ["value"] * arguments.history + ["forecast", "lower", "upper"]]
    shown = [*keys, time] + [own["model"]] * (len(arguments.model or ()) > 1)
    shown += [f"printf('%.7g', {number})::DOUBLE AS {number}" for number in numbers]
    for (note,) in forecasts.project(own["note"]).filter("#1 IS NOT NULL").distinct().limit(3).fetchall():
        say(f"note: {note}")
    return ordered.project(", ".join(shown))
