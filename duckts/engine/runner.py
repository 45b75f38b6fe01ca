"""Runs a function on a chunk of series, from Arrow lists to Arrow lists."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from duckts.engine import interrupts
from duckts.engine.allowance import Allowance
from duckts.engine.calls import Call, runs_of
from duckts.engine.from_arrow import read_rows
from duckts.engine.result_rows import Piece, off_grid_piece, on_grid_piece
from duckts.engine.to_arrow import joined, list_array, take
from duckts.functions.declaration import SeriesFunction
from duckts.kernels.runtime import Ints, Ragged, Texts
from duckts.kernels.runtime.arrays import groups_of
from duckts.series.layout import OffGrid, OnGrid, lay_out
from duckts.series.rows import SourceRows
from duckts.series.settings import Shared


def run_chunk(
    calls: Sequence[Call], call_of: Ints, shared: Shared, zone: str, allowance: Allowance,
    times: pa.Array, values: pa.Array, inputs: pa.Array, texts: pa.Array, upstream: pa.Array,
) -> pa.Array:  # fmt: skip
    """A list of result rows for each series. `call_of` says whose options each one has."""
    rows, clock = read_rows(times, values, inputs if calls[0].settings.input_names else None, zone)
    _repeat_upstream_errors(rows, upstream)
    series_texts = _series_texts(rows, texts)
    pieces = []
    with np.errstate(all="ignore"):  # models compute on for series that have failed
        for series in groups_of(call_of):
            call = calls[call_of[series[0]]]
            settings, foresee = replace(call.settings, shared=shared), partial(allowance.foresee_steps, call)
            for part in lay_out(rows.take(series), clock, settings, foresee):
                interrupts.check()
                members = series[part.series]
                own_texts = None if series_texts is None else series_texts[members]
                runs = runs_of(call, own_texts)
                if isinstance(part, OnGrid):
                    allowance.spend(call.function, part, int(rows.times.lengths[members].sum()), runs)
                pieces += [(members, piece) for piece in _run_part(call.function, part, runs)]
    return _by_series(pieces, len(rows))


def _repeat_upstream_errors(rows: SourceRows, upstream: pa.Array) -> None:
    if upstream.null_count < len(upstream):
        errors = np.array(upstream.to_pylist(), object)
        empty = rows.times.like(rows.values).observed() == 0
        rows.remarks.fail(empty & errors.astype(bool), errors.__getitem__)


def _series_texts(rows: SourceRows, extremes: pa.Array) -> Texts | None:
    """From the least and the greatest text in each series' rows."""
    if pa.types.is_null(extremes.type):
        return None
    least, greatest = np.array(extremes.to_pylist(), object).T
    rows.remarks.fail(least != greatest, "the series' rows name different models; give each series one")
    return least


def _run_part(
    function: SeriesFunction, part: OnGrid | OffGrid, runs: list[dict[str, Any]]
) -> Iterator[Piece]:
    fan = function.fans_out
    labels = [{fan: run[fan]} if fan else {} for run in runs]
    if isinstance(part, OffGrid):
        yield from (off_grid_piece(function, part, label) for label in labels)
        return
    sound = not part.batch.remarks.failed[0]
    compute = function.implementation if sound else function.failed_positions
    batches = [replace(part.batch, remarks=part.batch.remarks.take(np.arange(len(part.batch)))) for _ in runs]
    results = [compute(batch, **run) if compute else None for batch, run in zip(batches, runs, strict=True)]
    if sound and function.across:
        function.across(results, [batch.remarks for batch in batches], **runs[0])
    for batch, result, label in zip(batches, results, labels, strict=True):
        yield on_grid_piece(function, replace(part, batch=batch), result, label)


def _by_series(pieces: Sequence[tuple[Ints, Piece]], size: int) -> pa.Array:
    owners = np.concatenate([members for members, _ in pieces])
    counts = np.concatenate([piece.counts for _, piece in pieces])
    rows = joined([piece.rows for _, piece in pieces])
    if (np.diff(owners) < 0).any():
        order = np.argsort(owners, kind="stable")
        rows = take(rows, Ragged.empty(counts, 0).locate(order, 0, counts[order]).flat)
    return list_array(np.bincount(owners, counts, size).astype(np.int64), rows)
