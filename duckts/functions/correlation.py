"""How a series relates to its own past, and to another series."""

from __future__ import annotations

import numpy as np

from duckts.functions.checks import refuse_overflow, varying_scores
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import InputColumns, Option, Whole
from duckts.functions.results import DOUBLE, INTEGER, Rows
from duckts.kernels.autocorrelation import LaggedProducts, Scores, durbin_levinson
from duckts.kernels.limits import MAX_LAGS, MAX_PACF_LAGS
from duckts.kernels.magnitude import ROUNDING
from duckts.kernels.runtime import Floats, Ints, Ragged, for_each_series
from duckts.kernels.variogram import change_variances
from duckts.series.batch import Batch

_NORMAL_975 = 1.959963984540054
_LAGS_DOC = "The largest lag. By default 10 log10(n), and at least two seasons."
_LAGS = Option("lags", Whole(1, MAX_LAGS), _LAGS_DOC)


@series_function(
    shape=Shape.LIST,
    options=[_LAGS],
    columns={"lag": INTEGER, "acf": DOUBLE, "autocovariance": DOUBLE, "bound": DOUBLE},
    example="FROM ts_acf('sales', 'month', 'revenue', key := ['store', 'item'], lags := 24)",
)
def ts_acf(batch: Batch, lags: int | None) -> Rows:
    """The autocorrelation at each lag, from 1.

    White noise stays within ±`bound` 95% of the time. With gaps, each lag uses the pairs that
    are complete, and `bound` widens to match.
    """
    scores = varying_scores(batch, 2)
    products = LaggedProducts.of(scores, scores, _lag_counts(batch, scores, lags))
    acf = products.correlations
    _note_missing(batch, products.lags, acf)
    covariances = products.sums / products.divisors * products.lags.spread(scores.deviations**2)
    refuse_overflow(batch, products.lags, covariances)
    columns = {
        "lag": products.lags.flat,
        "acf": acf,
        "autocovariance": covariances,
        "bound": _bound(products),
    }
    return Rows(products.lags.lengths, columns)


@series_function(
    shape=Shape.LIST,
    options=[Option("lags", Whole(1, MAX_PACF_LAGS), _LAGS_DOC)],
    columns={"lag": INTEGER, "pacf": DOUBLE, "bound": DOUBLE},
    example="FROM ts_pacf('sales', 'month', 'revenue', key := ['store', 'item'], lags := 24)",
)
def ts_pacf(batch: Batch, lags: int | None) -> Rows:
    """The partial autocorrelation at each lag, from 1: what the lag adds to all shorter ones.

    It is the Yule-Walker estimate from `ts_acf`, so gaps leave the complete pairs. Where those
    correlations fit no process, the later lags are NULL and `note` says so.
    """
    scores = varying_scores(batch, 2)
    products = LaggedProducts.of(scores, scores, _lag_counts(batch, scores, lags, most=MAX_PACF_LAGS))
    pacf = products.lags.blank()
    for_each_series(durbin_levinson, pacf.like(products.correlations), pacf)
    batch.remarks.note(
        pacf.observed() < pacf.lengths, "gaps leave the later lags undefined; fill them with ts_fill_gaps"
    )
    return Rows(pacf.lengths, {"lag": products.lags.flat, "pacf": pacf.flat, "bound": _bound(products)})


@series_function(
    shape=Shape.LIST,
    options=[
        Option("other", InputColumns(many=False), "The second series.", required=True),
        Option("lags", Whole(0, MAX_LAGS), _LAGS_DOC),
    ],
    columns={"lag": INTEGER, "ccf": DOUBLE, "bound": DOUBLE},
    example="""WITH cars AS (
    PIVOT sales ON item IN ('new cars', 'used cars') USING sum(revenue) GROUP BY month)
FROM ts_ccf('cars', 'month', 'new cars', other := 'used cars', lags := 6)""",
)
def ts_ccf(batch: Batch, lags: int | None) -> Rows:
    """The correlation of value[t + lag] with other[t], from -lags to lags.

    A peak at a positive lag means that `other` leads. `other` is read from the first value to the
    last, and with gaps in either, each lag uses the pairs that are complete.
    """
    values = varying_scores(batch, 2)
    beside = batch.inputs
    if len(beside.flat) > len(batch.values.flat):
        beside = beside.windows(np.arange(len(batch)), 0, batch.values.lengths)
    other = Scores.of(beside.like(beside.flat.reshape(-1)))
    batch.remarks.fail(other.observed < 2, "too short: give other at least 2 values beside the series")
    batch.remarks.fail(other.deviations == 0, "other is constant; give values that vary")
    batch.remarks.fail(~np.isfinite(other.deviations), "other is infinite or too large; mend or rescale it")
    counts = _lag_counts(batch, values, lags)
    ccf = Ragged.empty(2 * counts + 1)
    bound = np.empty(len(ccf.flat))
    for direction, products in (
        (1, LaggedProducts.of(values, other, counts + 1, first_lag=0)),
        (-1, LaggedProducts.of(other, values, counts)),
    ):
        where = products.lags.spread(ccf.offsets[:-1] + counts) + direction * products.lags.flat
        ccf.flat[where], bound[where] = products.correlations, _bound(products)
    _note_missing(batch, ccf, ccf.flat)
    return Rows(ccf.lengths, {"lag": ccf.positions() - ccf.spread(counts), "ccf": ccf.flat, "bound": bound})


@series_function(
    shape=Shape.LIST,
    options=[_LAGS],
    columns={"lag": INTEGER, "variogram": DOUBLE},
    example="FROM ts_variogram('sales', 'month', 'revenue', key := ['store', 'item'], lags := 24)",
)
def ts_variogram(batch: Batch, lags: int | None) -> Rows:
    """The variance of the changes over each lag, as a multiple of that over one step.

    It levels off for a stationary series, and keeps rising for one that wanders. With gaps, each
    lag uses the pairs that are complete.
    """
    scores = varying_scores(batch, 3)
    variances = change_variances(batch.values, np.maximum(_lag_counts(batch, scores, lags, pairs=2), 1))
    first = variances.flat[variances.offsets[:-1]]
    batch.remarks.fail(np.isnan(first), "too few values are one step apart; fill the gaps with ts_fill_gaps")
    batch.remarks.fail(first <= ROUNDING**2, "the series is a straight line; give changes that vary")
    variogram = variances.flat / variances.spread(np.where(batch.remarks.failed, 1, first))
    _note_missing(batch, variances, variogram)
    return Rows(variances.lengths, {"lag": variances.positions() + 1, "variogram": variogram})


def _lag_counts(batch: Batch, scores: Scores, lags: int | None, most: int = MAX_LAGS, pairs: int = 1) -> Ints:
    """The largest lag of each series: one that leaves `pairs` pairs, and none for a series that failed."""
    possible = np.where(batch.remarks.failed, 0, batch.values.lengths - pairs)
    if lags is None:
        usual = np.maximum(10 * np.log10(scores.observed), 2 * batch.period).astype(np.int64)
        batch.remarks.note(np.minimum(usual, possible) > most, f"the lags stop at their limit, {most:,}")
        return np.minimum(np.minimum(usual, most), possible)
    batch.remarks.note(lags > possible, "the lags stop where the series runs out")
    return np.minimum(lags, possible)


def _bound(products: LaggedProducts) -> Floats:
    return _NORMAL_975 / np.sqrt(products.divisors)


def _note_missing(batch: Batch, layout: Ragged, column: Floats) -> None:
    batch.remarks.note(layout.count(np.isnan(column)) > 0, "gaps leave too few pairs at some lags")
