"""Clears a batch of gaps, spikes and level shifts under an ARIMA model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.layout import ORDER_SIZE, PERIOD, new_room
from duckts.kernels.arima.search import new_candidates
from duckts.kernels.regarima.cleaning import clean
from duckts.kernels.regarima.regression import SPIKE, STEP
from duckts.kernels.runtime import Bools, Each, Floats, Ints, Ragged, Remarks, map_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.adjustment import AIRLINE
from duckts.models.adjustment.polynomials import product, unit_root_factors
from duckts.models.arima.fit import ArimaFit
from duckts.models.arima.model import Arima
from duckts.models.contract import History, Model
from duckts.models.registry import read_model
from duckts.models.routing import Routed

_AIRLINE_ORDER = [0, 1, 0, 1, 0, 1, 1]  # but for the period
_STEADY_COEFFICIENTS = (-0.5, -0.99)
_SHORT_SERIES = 60
_SEVERAL_OUTLIERS = 3
_FAR_BETTER = 30.0  # the cost of about two outliers; any less, and short series are overfitted


@dataclass(frozen=True)
class Preadjusted:
    cleaned: Ragged  # without gaps or outliers
    shifts: Floats  # the effect of the level shifts, which belongs to the trend
    fit: ArimaFit  # of `cleaned`


@dataclass(frozen=True)
class _Found:
    """What the kernel `clean` gives, for a batch."""

    scores: Floats
    reflections: Floats
    levels: Floats
    marks: Ints
    cleaned: Floats
    shifts: Floats


def preadjust(y: Ragged, period: int, model: Model, outliers: bool, remarks: Remarks) -> Preadjusted:
    assert isinstance(model, Arima)
    gaps, judged = np.isnan(y.flat), y
    if outliers and not model.specification.is_fixed:
        # One large outlier would decide the orders, so they are chosen on what the airline model has cleaned.
        by_airline = preadjust(y, period, read_model(AIRLINE), True, Remarks(len(y))).cleaned
        judged = y.like(np.where(gaps, np.nan, by_airline.flat))
    cleaned, shifts = y.like(y.flat.copy()), np.zeros(len(y.flat))
    fit = _first_fit(model, History.plain(judged, (period,)), cleaned, remarks)
    gappy = y.count(gaps) > 0
    if not (outliers or gappy.any()):
        return Preadjusted(cleaned, shifts, fit)

    unrivalled = np.full(len(y), np.inf)
    found = _search(y, fit.orders, fit.reflections, fit.level, period, outliers, ~remarks.failed, unrivalled)
    remarks.fail(
        np.isnan(found.scores), "too few values are left to estimate the gaps; give fill, or more values"
    )
    if outliers:
        _search_again(y, fit.orders, period, found)
    cleaned.flat[:], fit.reflections, fit.level = found.cleaned, found.reflections, found.levels
    marks, shifts = y.like(found.marks), found.shifts
    remarks.note(gappy, "gaps were estimated by the ARIMA model")
    _note_outliers(y.count(marks.flat & SPIKE > 0), y.count(marks.flat & STEP > 0), remarks)
    return Preadjusted(cleaned, shifts, fit)


def _search(
    y: Ragged,
    orders: Ints,
    reflections: Floats,
    levels: Floats,
    period: int,
    outliers: bool,
    sound: Bools,
    to_beat: Floats,
) -> _Found:
    size, gappy = len(y.flat), y.observed() < y.lengths
    marks, cleaned, shifts = np.zeros(size, np.int64), y.flat.copy(), np.zeros(size)
    scores = map_series(
        clean,
        y,
        Each(orders),
        Each(product(*unit_root_factors(orders, period))),
        Each(outliers & sound),
        Each(gappy & sound),
        Each(to_beat),
        new_room(orders, 1, kalman=bool(gappy.any())),
        new_candidates(1, reflections.shape[1]),
        Each(reflections),
        Each(levels.reshape(-1, 1)),
        *map(y.like, (marks, cleaned, shifts)),
    )
    return _Found(scores, reflections, levels, marks, cleaned, shifts)


def _search_again(y: Ragged, orders: Ints, period: int, found: _Found) -> None:
    """Several outliers can so distort the airline model's fit that they hide, or seem to be elsewhere.

    Where that is likely, search from a fixed season, which an outlier does not echo through, and take the
    result if it is far better.
    """
    doubtful = (y.lengths <= _SHORT_SERIES) | (y.count(found.marks > 0) >= _SEVERAL_OUTLIERS)
    airline = (orders == [*_AIRLINE_ORDER, period]).all(axis=1)
    if not len(series := np.flatnonzero(doubtful & airline & ~np.isnan(found.scores))):
        return
    part, start = y.take(series), np.zeros((len(series), found.reflections.shape[1]))
    start[:, :2] = _STEADY_COEFFICIENTS
    # What a smaller sigma gains is in proportion to the length, so the shortest series need less.
    to_beat = found.scores[series] - np.minimum(_FAR_BETTER, part.lengths)
    levels, sound = np.zeros(len(series)), np.ones(len(series), bool)
    again = _search(part, orders[series], start, levels, period, True, sound, to_beat)
    better = again.scores < to_beat
    rows = part.spread(better)
    where = y.locate(series, 0, part.lengths).flat[rows]
    found.reflections[series[better]] = again.reflections[better]
    found.marks[where], found.cleaned[where], found.shifts[where] = (
        again.marks[rows],
        again.cleaned[rows],
        again.shifts[rows],
    )


def _first_fit(model: Model, history: History, cleaned: Ragged, remarks: Remarks) -> ArimaFit:
    """The estimates, applied to `cleaned`. A series that fails is given white noise, which is harmless."""
    fit, size = model.fit(history), len(history)
    remarks.absorb(fit.remarks)
    orders, reflections, level = np.zeros((size, ORDER_SIZE), np.int64), np.zeros((size, 1)), np.zeros(size)
    orders[:, PERIOD] = 1
    for series, part in fit.routes if isinstance(fit, Routed) else [(np.arange(size), fit)]:
        assert isinstance(part, ArimaFit)
        sound, width = ~part.remarks.failed, part.reflections.shape[1]
        reflections = np.hstack([reflections, np.zeros((size, width))])
        orders[series[sound]], level[series[sound]] = part.orders[sound], part.level[sound]
        reflections[series[sound], :width] = part.reflections[sound]
    no_regressors, no_spread = np.zeros((size, 0)), np.zeros(size)
    return ArimaFit(
        history.with_values(cleaned.flat), remarks, orders, reflections, no_regressors, level, no_spread
    )


def _note_outliers(spikes: Ints, steps: Ints, remarks: Remarks) -> None:
    texts = np.empty(len(spikes), object)
    for series in groups_of(spikes, steps):
        found = {"spike": int(spikes[series[0]]), "level shift": int(steps[series[0]])}
        counts = " and ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in found.items() if count)
        texts[series] = f"the season was estimated without {counts}"
    remarks.note(spikes + steps > 0, texts.__getitem__)
