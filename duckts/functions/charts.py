"""Control charts and tracking signals."""

from __future__ import annotations

import math

import numpy as np

from duckts.functions.baseline import BASELINE, baseline_lengths
from duckts.functions.checks import TOO_LARGE, refuse_overflow
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Flag, Number, Option
from duckts.functions.results import BOOLEAN, DOUBLE, Columns
from duckts.kernels.charts import (
    cusum,
    ewma,
    ewma_widths,
    leading_mean,
    moving_range_sigma,
    outside_limits,
    tracking_signals,
)
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.runtime import Each, Floats, for_each_series, map_series
from duckts.series.batch import Batch

_NORMAL_STATE = [
    Option(
        "target", Number(), "The level in control: 0 for forecast errors. By default the baseline's mean."
    ),
    Option("sigma", Number(above=0), "The noise. By default the baseline's mean moving range over 1.128."),
    BASELINE,
]
_LIMITS = Option("threshold", Number(above=0), "The limits' distance from the target, in standard errors.", 3)
_SIGMA_OVER_MEAN_SIZE = 1.25  # of normal errors
_VERDICT = {"target": DOUBLE, "sigma": DOUBLE, "alarm": BOOLEAN}
_LIMIT_COLUMNS = {"value": DOUBLE, "statistic": DOUBLE, "lower": DOUBLE, "upper": DOUBLE} | _VERDICT


def _example(name: str, option: str) -> str:
    return (
        "WITH growth AS (FROM ts_diff('sales', 'month', 'revenue', key := ['store', 'item'], lag := 12))\n"
        f"FROM {name}('growth', 'month', 'diff', key := ['store', 'item'], {option})"
    )


@series_function(
    shape=Shape.BY_TIME,
    options=[
        *_NORMAL_STATE,
        Option("slack", Number(at_least=0), "The drift to ignore, in sigmas: half the shift to catch.", 0.5),
        Option("threshold", Number(above=0), "The sum that raises an alarm, in sigmas.", 5),
        Option("reset", Flag(), "Start both sums again from 0 after an alarm.", False),
    ],
    columns={"value": DOUBLE, "upper_sum": DOUBLE, "lower_sum": DOUBLE} | _VERDICT,
    example=_example("ts_cusum", "baseline := 60"),
)
def ts_cusum(
    batch: Batch,
    target: float | None,
    sigma: float | None,
    baseline: int | str | None,
    slack: float,
    threshold: float,
    reset: bool,
) -> Columns:
    """The CUSUM chart, which catches a small lasting shift by adding up departures from the target.

    The sums are in sigmas, and `lower_sum` is at most 0. A gap's row is NULL, and the sums carry over it.
    """
    targets, sigmas = _normal_state(batch, target, sigma, baseline)
    uppers, lowers, alarms = (batch.values.blank() for _ in range(3))
    state = Each(targets), Each(sigmas)
    for_each_series(cusum, batch.values, *state, slack, threshold, reset, uppers, lowers, alarms)
    refuse_overflow(batch, batch.values, uppers.flat, lowers.flat)
    sums = {"upper_sum": uppers.flat, "lower_sum": lowers.flat}
    return {**sums, "target": Each(targets), "sigma": Each(sigmas), "alarm": alarms.flat}


@series_function(
    shape=Shape.BY_TIME,
    options=[*_NORMAL_STATE, _LIMITS],
    columns=_LIMIT_COLUMNS,
    example=_example("ts_shewhart", "baseline := 60"),
)
def ts_shewhart(
    batch: Batch, target: float | None, sigma: float | None, baseline: int | str | None, threshold: float
) -> Columns:
    """The Shewhart chart of individual values, which catches one large departure from the target.

    `statistic` is the value itself. A gap's row has the limits, and a NULL `alarm`.
    """
    targets, sigmas = _normal_state(batch, target, sigma, baseline)
    lowers, uppers = targets - threshold * sigmas, targets + threshold * sigmas
    batch.remarks.fail(np.isinf(lowers) | np.isinf(uppers), TOO_LARGE)
    alarms = batch.values.blank()
    for_each_series(outside_limits, batch.values, Each(lowers), Each(uppers), alarms)
    chart: Columns = {"statistic": batch.values.flat, "lower": Each(lowers), "upper": Each(uppers)}
    return {**chart, "target": Each(targets), "sigma": Each(sigmas), "alarm": alarms.flat}


@series_function(
    shape=Shape.BY_TIME,
    options=[
        *_NORMAL_STATE,
        _LIMITS,
        Option("weight", Number(above=0, at_most=1), "The newest value's share.", 0.2),
    ],
    columns=_LIMIT_COLUMNS,
    example=_example("ts_ewma", "baseline := '2013-12-01'"),
)
def ts_ewma(
    batch: Batch,
    target: float | None,
    sigma: float | None,
    baseline: int | str | None,
    threshold: float,
    weight: float,
) -> Columns:
    """The EWMA chart, which catches a gradual drift with an exponentially weighted average.

    `statistic` starts at the target, and the limits widen as its variance does. A gap's row is NULL,
    and the average carries over it.
    """
    targets, sigmas = _normal_state(batch, target, sigma, baseline)
    averages, lowers, uppers, alarms = (batch.values.blank() for _ in range(4))
    state = Each(targets), Each(sigmas)
    widths = ewma_widths(threshold, weight, int(batch.values.lengths.max()))
    for_each_series(ewma, batch.values, *state, weight, widths, averages, lowers, uppers, alarms)
    refuse_overflow(batch, batch.values, averages.flat, lowers.flat, uppers.flat)
    chart = {"statistic": averages.flat, "lower": lowers.flat, "upper": uppers.flat}
    return {**chart, "target": Each(targets), "sigma": Each(sigmas), "alarm": alarms.flat}


@series_function(
    shape=Shape.BY_TIME,
    options=[
        Option("weight", Number(above=0, below=1), "The newest error's share in the smoothing.", 0.1),
        Option(
            "threshold",
            Number(above=0),
            "Below 1, the limit on `smoothed`; from 1, the limit on `cumulative` (4 is customary). "
            "By default a limit on `smoothed` that suits the weight: 0.7 at 0.1.",
        ),
    ],
    columns={"value": DOUBLE, "cumulative": DOUBLE, "smoothed": DOUBLE, "alarm": BOOLEAN},
    example=_example("ts_tracking_signal", "weight := 0.1"),
)
def ts_tracking_signal(batch: Batch, weight: float, threshold: float | None) -> Columns:
    """Tracking signals of forecast errors, which catch a forecast that keeps missing on one side.

    `cumulative` (Brown's) is the errors' sum and `smoothed` (Trigg's, from -1 to 1) their smoothed
    value, each over the smoothed absolute error. A gap's row is NULL, and both carry over it.
    """
    batch.remarks.fail(np.isinf(map_series(magnitude, batch.values) * batch.values.lengths), TOO_LARGE)
    cumulative, smoothed = batch.values.blank(), batch.values.blank()
    for_each_series(tracking_signals, batch.values, weight, cumulative, smoothed)
    watched = cumulative if threshold is not None and threshold >= 1 else smoothed
    # Three standard errors of a smoothed value, bent to stay below 1 as the signal does.
    limit = threshold or math.tanh(3 * _SIGMA_OVER_MEAN_SIZE * math.sqrt(weight / (2 - weight)))
    alarms = batch.values.blank()
    for_each_series(outside_limits, watched, -limit, limit, alarms)
    if (unbounded := np.isinf(cumulative.flat)).any():
        cumulative.flat[unbounded] = np.nan
        batch.remarks.note(
            cumulative.count(unbounded) > 0, "cumulative is NULL where the errors have long been 0"
        )
    return {"cumulative": cumulative.flat, "smoothed": smoothed.flat, "alarm": alarms.flat}


def _normal_state(
    batch: Batch, target: float | None, sigma: float | None, baseline: int | str | None
) -> tuple[Floats, Floats]:
    values, steps = batch.values, Each(baseline_lengths(batch, baseline))
    targets = map_series(leading_mean, values, steps) if target is None else np.full(len(batch), target)
    sigmas = map_series(moving_range_sigma, values, steps) if sigma is None else np.full(len(batch), sigma)
    stretch = "series" if baseline is None else "baseline"
    batch.remarks.fail(
        np.isnan(targets) | np.isnan(sigmas),
        f"the {stretch} is too short: give it at least 2 values, or give target and sigma",
    )
    if sigma is None:
        rounding = ROUNDING * np.abs(values.flat[values.offsets[:-1]])
        batch.remarks.fail(sigmas <= rounding, f"the {stretch} is constant; give sigma")
    batch.remarks.fail(np.isinf(targets) | np.isinf(sigmas), TOO_LARGE)
    return targets, sigmas
