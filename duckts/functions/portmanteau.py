"""Tests of whether a series is white noise."""

from __future__ import annotations

from typing import Any

import numpy as np

from duckts.functions.checks import varying_scores
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Option, Whole
from duckts.functions.results import DOUBLE, INTEGER, Columns
from duckts.kernels.autocorrelation import LaggedProducts
from duckts.kernels.limits import MAX_LAGS
from duckts.kernels.runtime import CallError, Ints
from duckts.series.batch import Batch

_OPTIONS = [
    Option(
        "lags",
        Whole(1, MAX_LAGS),
        "The largest lag. By default 10, or two seasons, but at most n / 5, and at least dof + 1.",
    ),
    Option("dof", Whole(0, MAX_LAGS - 1), "The AR and MA coefficients fitted to get these residuals.", 0),
]
_COLUMNS = {"statistic": DOUBLE, "df": INTEGER, "p_value": DOUBLE}


def _check(lags: int | None, dof: int, **_: Any) -> None:
    if lags is not None and lags <= dof:
        raise CallError(f"lags must be above dof, which is {dof}, not {lags}")


@series_function(
    shape=Shape.ONE,
    options=_OPTIONS,
    columns=_COLUMNS,
    check=_check,
    example="FROM ts_ljung_box('sales', 'month', 'revenue', key := ['store', 'item'], lags := 24)",
)
def ts_ljung_box(batch: Batch, lags: int | None, dof: int) -> Columns:
    """The Ljung-Box test: a small p-value says that the series is autocorrelated.

    Gaps are never closed up: each lag is weighed by its complete pairs, and one with none is not
    counted in `df`.
    """
    return _portmanteau(batch, lags, dof, small_sample=True)


@series_function(
    shape=Shape.ONE,
    options=_OPTIONS,
    columns=_COLUMNS,
    check=_check,
    example="FROM ts_box_pierce('sales', 'month', 'revenue', key := ['store', 'item'], lags := 24)",
)
def ts_box_pierce(batch: Batch, lags: int | None, dof: int) -> Columns:
    """The Box-Pierce test: `ts_ljung_box` without its correction for short series.

    Gaps are never closed up: each lag is weighed by its complete pairs, and one with none is not
    counted in `df`.
    """
    return _portmanteau(batch, lags, dof, small_sample=False)


def portmanteau_lags(observed: Ints, period: int) -> Ints:
    """The default: 10, or two seasons, but at most a fifth of the values."""
    return np.clip(observed // 5, 1, min(2 * period, MAX_LAGS) if period > 1 else 10)


def _portmanteau(batch: Batch, lags: int | None, dof: int, small_sample: bool) -> Columns:
    from scipy.special import chdtrc

    scores = varying_scores(batch, max(3, (lags or dof + 1) + 1))
    n = scores.observed
    counts = np.maximum(portmanteau_lags(n, batch.period), dof + 1) if lags is None else lags
    products = LaggedProducts.of(scores, scores, np.where(batch.remarks.failed, 1, counts))
    # Under the null a sum of products of z-scores has a variance of about its count of pairs.
    paired = products.pairs > 0
    variances = products.pairs if small_sample else products.divisors
    terms = np.divide(products.sums**2, variances, out=np.zeros(len(paired)), where=paired)
    statistic = products.lags.reduce(np.add, terms) * ((n + 2) / n if small_sample else 1)
    used = products.lags.reduce(np.add, paired, np.int64)
    batch.remarks.fail(used <= dof, "gaps leave too few lags with a pair; fill them, or raise lags")
    batch.remarks.note(used < counts, "gaps leave no pair at some lags, which df does not count")
    return {"statistic": statistic, "df": used - dof, "p_value": chdtrc(np.maximum(used - dof, 1), statistic)}
