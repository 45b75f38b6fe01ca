"""Clears series of gaps, spikes and level shifts, which are estimated in turn with an ARIMA model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.layout import (
    CONSTANT,
    DIFFERENCES,
    FACTORS,
    ORDER_SIZE,
    PERIOD,
    SEASONAL_DIFFERENCES,
)
from duckts.kernels.regarima.outliers import ADDING, NO_CONSTANT, SETTLED, UNFILLABLE, revise_outliers
from duckts.kernels.regarima.regression import SPIKE, STEP
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, Remarks, map_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.adjustment.polynomials import model_polynomials
from duckts.models.arima.fit import ArimaFit
from duckts.models.contract import History, Model
from duckts.models.routing import Routed

# Outliers distort the fit by which they are judged, so each of the first is followed by a new fit.
_CAREFUL_ROUNDS = 8
_MOST_ROUNDS = 30
_MOST_CHANGES = 64  # in one round
_CONVERGED = 0.02  # the largest move of an outlier's size, in sigmas, that calls for no new fit


@dataclass(frozen=True)
class Preadjusted:
    cleaned: Ragged  # without gaps or outliers
    shifts: Floats  # the effect of the level shifts, which belongs to the trend
    fit: ArimaFit  # of `cleaned`


def preadjust(y: Ragged, period: int, model: Model, outliers: bool, remarks: Remarks) -> Preadjusted:
    cleaned, shifts = y.like(y.flat.copy()), np.zeros(len(y.flat))
    marks, stages = np.zeros(len(y.flat), np.int64), np.full(len(y), ADDING if outliers else SETTLED)
    fit = _blank_fit(History.plain(cleaned, (period,)), remarks)
    remarks.absorb(_refit(fit, model, np.arange(len(y)), cleaned))

    active = np.flatnonzero(~remarks.failed & (outliers | (y.observed() < y.lengths)))
    for turn in range(_MOST_ROUNDS):
        if not len(active):
            break
        where = y.locate(active, 0, y.lengths[active])
        part, part_marks = where.like(y.flat[where.flat]), where.like(marks[where.flat])
        part_cleaned, part_shifts, orders = part.like(part.flat.copy()), part.blank(), fit.orders[active]
        stages[active] = map_series(
            revise_outliers,
            part,
            *map(Each, model_polynomials(orders, fit.reflections[active], period)),
            Each(_constant_powers(orders)),
            Each(stages[active]),
            min(2 ** max(turn + 1 - _CAREFUL_ROUNDS, 0), _MOST_CHANGES),
            part_marks,
            part_cleaned,
            part_shifts,
        )
        # The model is fitted with the gaps as gaps, for their estimates would pass for data.
        observed = part.like(np.where(np.isnan(part.flat), np.nan, part_cleaned.flat))
        moves = part.reduce(np.fmax, np.abs(observed.flat - cleaned.flat[where.flat]))
        marks[where.flat], shifts[where.flat] = part_marks.flat, part_shifts.flat
        cleaned.flat[where.flat] = part_cleaned.flat
        unsettled = np.flatnonzero((stages[active] < SETTLED) | (moves > _CONVERGED * fit.sigma[active]))
        active = active[unsettled]
        if len(active):
            _refit(fit, model, active, observed.take(unsettled))

    remarks.fail(
        stages == UNFILLABLE, "too few values are left to estimate the gaps; give fill, or more values"
    )
    remarks.note(y.observed() < y.lengths, "gaps were estimated by the ARIMA model")
    _note_outliers(y.count(marks & SPIKE > 0), y.count(marks & STEP > 0), remarks)
    return Preadjusted(cleaned, shifts, fit)


def _blank_fit(history: History, remarks: Remarks) -> ArimaFit:
    """White noise, which is what a series keeps if the model cannot be fitted to it."""
    size = len(history)
    orders = np.zeros((size, ORDER_SIZE), np.int64)
    orders[:, PERIOD] = 1
    none = np.zeros((size, 0))
    return ArimaFit(history, remarks, orders, np.zeros((size, 1)), none, np.zeros(size), np.zeros(size))


def _refit(whole: ArimaFit, model: Model, series: Ints, y: Ragged) -> Remarks:
    """Replace the listed series' estimates, except where the new fit fails."""
    fit = model.fit(History.plain(y, whole.history.periods))
    for route, part in fit.routes if isinstance(fit, Routed) else [(np.arange(len(y)), fit)]:
        assert isinstance(part, ArimaFit)
        sound = ~part.remarks.failed
        rows, terms = series[route[sound]], part.orders[:, :FACTORS].sum(axis=1).max()
        if terms > whole.reflections.shape[1]:
            whole.reflections = np.pad(whole.reflections, ((0, 0), (0, terms - whole.reflections.shape[1])))
        whole.orders[rows], whole.reflections[rows, :terms] = (
            part.orders[sound],
            part.reflections[sound, :terms],
        )
        whole.level[rows], whole.sigma[rows] = part.level[sound], part.sigma[sound]
    return fit.remarks


def _constant_powers(orders: Ints) -> Ints:
    """A series is centred for the search, so one that is not differenced always has a mean."""
    differences = orders[:, DIFFERENCES] + orders[:, SEASONAL_DIFFERENCES]
    return np.where((orders[:, CONSTANT] > 0) | (differences == 0), differences, NO_CONSTANT)


def _note_outliers(spikes: Ints, steps: Ints, remarks: Remarks) -> None:
    texts = np.empty(len(spikes), object)
    for series in groups_of(spikes, steps):
        found = {"spike": int(spikes[series[0]]), "level shift": int(steps[series[0]])}
        counts = " and ".join(f"{count} {kind}{'s' * (count > 1)}" for kind, count in found.items() if count)
        texts[series] = f"the season was estimated without {counts}"
    remarks.note(spikes + steps > 0, texts.__getitem__)
