"""Values that trend and season do not explain."""

from __future__ import annotations

import functools

import numpy as np

from duckts.functions.baseline import BASELINE, baseline_lengths
from duckts.functions.checks import TOO_LARGE
from duckts.functions.declaration import Shape, series_function
from duckts.functions.options import Level, Option
from duckts.functions.results import BOOLEAN, DOUBLE, Columns
from duckts.kernels.anomalies.scoring import FEWEST_VALUES, score_anomalies
from duckts.kernels.runtime import Each, Floats, map_series
from duckts.kernels.seasons import whole_seasons
from duckts.series.batch import Batch

_MANY, _FEW = 0.05, 5  # anomalies, as a share and as a count
_LARGEST_SCORE = 1e15  # any departure from an exact series is infinitely many sigmas
_MOST_FREEDOM = 1000  # beyond it Student's t hardly changes


@series_function(
    shape=Shape.BY_TIME,
    options=[Option("level", Level(), "The share of ordinary values that the band holds.", 99.9), BASELINE],
    columns=dict.fromkeys(["value", "expected", "lower", "upper", "score"], DOUBLE) | {"anomaly": BOOLEAN},
    example="FROM ts_anomalies('sales', 'month', 'revenue', key := ['store', 'item']) WHERE anomaly",
)
def ts_anomalies(batch: Batch, level: float, baseline: int | str | None) -> Columns:
    """Flag the values that fall outside the band which trend and season would give them.

    `score` is the error in standard deviations. Within the baseline, by default the whole series, a value
    is judged by all the others there. Past it, a value is judged by earlier ones only, so new rows never
    change an old verdict. A gap has an expected value and a band, but no score or verdict.
    """
    values, remarks, periods = batch.values, batch.remarks, whole_seasons(batch.periods)
    expected, lower, upper, scores = outputs = [values.blank() for _ in range(4)]
    lengths = Each(baseline_lengths(batch, baseline))
    seasons, critical = np.array(periods, np.int64), _critical_values(level)
    known = map_series(score_anomalies, values, lengths, seasons, level, critical, *outputs)

    remedy = "give" if baseline is None else "give a baseline of"
    remarks.fail(known < FEWEST_VALUES, f"too short: {remedy} at least {FEWEST_VALUES} values")
    unscaled = (expected.flat == 0) & np.isnan(upper.flat)
    remarks.fail(values.count(~(np.isfinite(upper.flat - lower.flat) | unscaled)) > 0, TOO_LARGE)
    unjudged = np.isnan(values.flat) | unscaled & (values.flat != 0)
    remarks.note(values.count(unscaled) > 0, "there is no band where a few zeros are all there is to go by")
    if periods:
        remarks.note(known < 2 * periods[0], "the season is left out until there are two cycles of values")
    outside = (values.flat < lower.flat) | (values.flat > upper.flat)
    excessive = values.count(outside) > np.maximum(max(_MANY, 3 * (1 - level)) * values.observed(), _FEW)
    remarks.note(excessive, "so many anomalies suggest a change that the band did not follow")
    return {
        "expected": expected.flat,
        "lower": lower.flat,
        "upper": upper.flat,
        "score": np.clip(scores.flat, -_LARGEST_SCORE, _LARGEST_SCORE),
        "anomaly": np.where(unjudged, np.nan, outside),
    }


@functools.lru_cache(maxsize=16)
def _critical_values(level: float) -> Floats:
    from scipy.special import stdtrit

    return -stdtrit(np.maximum(np.arange(_MOST_FREEDOM + 1), 1), (1 - level) / 2)
