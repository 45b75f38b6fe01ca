"""statsforecast's forecasts of a data set."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from statsforecast import models

from benchmarks.datasets import Dataset
from duckts.kernels.runtime import Floats

PEERS: dict[str, Callable[[tuple[int, ...]], Any]] = {
    "AutoARIMA": lambda seasons: models.AutoARIMA(season_length=seasons[0]),
    "AutoETS": lambda seasons: models.AutoETS(season_length=seasons[0]),
    "AutoTheta": lambda seasons: models.AutoTheta(season_length=seasons[0]),
    "MSTL": lambda seasons: models.MSTL(season_length=list(seasons)),
    "TSB": lambda seasons: models.TSB(alpha_d=0.1, alpha_p=0.1),
    "ADIDA": lambda seasons: models.ADIDA(),
}
THREE_MODELS = ("AutoARIMA", "AutoETS", "AutoTheta")
_WITHOUT_INTERVALS = ("TSB", "ADIDA")


def peer_forecasts(name: str, data: Dataset) -> Floats:
    """The forecast and its 95% bounds, as (3, series, step). Models are called without a data frame."""
    level = None if name in _WITHOUT_INTERVALS else [95]
    absent = np.full(data.horizon, np.nan)
    with warnings.catch_warnings(action="ignore"):
        results = [PEERS[name](data.seasons).forecast(y, data.horizon, level=level) for y in data.train]
    return np.array([[result.get(part, absent) for result in results] for part in ("mean", "lo-95", "hi-95")])
