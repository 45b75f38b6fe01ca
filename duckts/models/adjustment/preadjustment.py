"""Clears a batch of gaps, spikes and level shifts under an ARIMA model."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.arima.layout import ORDER_SIZE, PERIOD, new_room
from duckts.kernels.arima.search import new_candidates
from duckts.kernels.regarima.cleaning import clean
from duckts.kernels.regarima.regression import SPIKE, STEP
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, Remarks, map_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.adjustment import AIRLINE
from duckts.models.adjustment.polynomials import product, unit_root_factors
from duckts.models.arima.fit import ArimaFit
from duckts.models.arima.model import Arima
from duckts.models.contract import History, Model
from duckts.models.registry import read_model
from duckts.models.routing import Routed


@dataclass(frozen=True)
class Preadjusted:
    cleaned: Ragged  # without gaps or outliers
    shifts: Floats  # the effect of the level shifts, which belongs to the trend
    fit: ArimaFit  # of `cleaned`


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

    marks = y.like(np.zeros(len(y.flat), np.int64))
    fit.level = map_series(
        clean,
        y,
        Each(fit.orders),
        Each(product(*unit_root_factors(fit.orders, period))),
        Each(fit.level),
        Each(outliers & ~remarks.failed),
        Each(gappy & ~remarks.failed),
        new_room(fit.orders, 1, kalman=bool(gappy.any())),
        new_candidates(1, fit.reflections.shape[1]),
        Each(fit.reflections),
        marks,
        cleaned,
        y.like(shifts),
    )
    remarks.fail(
        np.isnan(fit.level), "too few values are left to estimate the gaps; give fill, or more values"
    )
    remarks.note(gappy, "gaps were estimated by the ARIMA model")
    _note_outliers(y.count(marks.flat & SPIKE > 0), y.count(marks.flat & STEP > 0), remarks)
    return Preadjusted(cleaned, shifts, fit)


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
