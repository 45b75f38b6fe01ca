"""Runs the Kalman filter over a batch. Variances are in units of sigma²."""

from __future__ import annotations

import numpy as np

from duckts.kernels.arima.layout import new_room
from duckts.kernels.arima.predict import predict
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, for_each_series


def predict_within(y: Ragged, orders: Ints, reflections: Floats) -> tuple[Floats, Floats]:
    """The one-step means and variances, laid out as `y`."""
    return _predict(y, orders, reflections, 0, y.lengths)


def predict_beyond(y: Ragged, orders: Ints, reflections: Floats, horizon: int) -> tuple[Floats, Floats]:
    """The means and variances of the next steps, as (series, step)."""
    means, variances = _predict(y, orders, reflections, horizon, np.full(len(y), horizon))
    return means.reshape(len(y), horizon), variances.reshape(len(y), horizon)


def _predict(y: Ragged, orders: Ints, reflections: Floats, horizon: int, kept: Ints) -> tuple[Floats, Floats]:
    means, variances = Ragged.empty(kept), Ragged.empty(kept)
    room = new_room(orders, 0, kalman=True, derivatives=False)
    for_each_series(predict, y, Each(orders), Each(reflections), horizon, room, means, variances)
    unknown = np.isinf(variances.flat)
    means.flat[unknown] = variances.flat[unknown] = np.nan
    return means.flat, variances.flat
