"""The toolbox's kernels, each beside the compiled peers that do the same job on the same arrays."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import bottleneck
import numpy as np
from coreforecast.grouped_array import GroupedArray
from coreforecast.lag_transforms import ExponentiallyWeightedMean, RollingMean, RollingQuantile
from coreforecast.scalers import LocalBoxCoxScaler

from duckts.kernels.boxcox import boxcox, guerrero_powers, inverse_boxcox
from duckts.kernels.charts import ewma, ewma_widths
from duckts.kernels.differences import lagged_differences
from duckts.kernels.differencing import ndiffs, nsdiffs
from duckts.kernels.gaps import carry_forward
from duckts.kernels.moving_mean import moving_mean
from duckts.kernels.moving_median import moving_medians
from duckts.kernels.runtime import Ragged, for_each_series, map_series

PERIOD = 12

Job = Callable[[], object]


@dataclass(frozen=True)
class Race:
    function: str  # the SQL function that the kernel serves
    name: str
    ours: Job
    peers: dict[str, Job]


def races(matrix: np.ndarray) -> list[Race]:
    """A series in each row of `matrix`. Every job allocates its own output."""
    values = Ragged.of(matrix.ravel(), np.full(len(matrix), matrix.shape[1]))
    grouped = GroupedArray(values.flat, values.offsets.astype(np.int32), num_threads=1)
    guerrero, fixed = LocalBoxCoxScaler("guerrero", PERIOD), LocalBoxCoxScaler("guerrero", PERIOD)
    fixed.stats_ = np.tile([0.3, 0.0], (len(matrix), 1))

    def writing(kernel: Callable, *arguments: object, outputs: int = 1) -> Job:
        return lambda: for_each_series(kernel, values, *arguments, *(values.blank() for _ in range(outputs)))

    def moving(span: int) -> list[Race]:
        means = {
            "bottleneck": lambda: bottleneck.move_mean(matrix, span),
            "coreforecast": lambda: RollingMean(0, span).transform(grouped),
        }
        medians = {
            "bottleneck": lambda: bottleneck.move_median(matrix, span),
            "coreforecast": lambda: RollingQuantile(0, 0.5, span).transform(grouped),
        }
        window = span, span - 1, False
        return [
            Race("ts_smooth", f"mean of {span}", writing(moving_mean, *window), means),
            Race("ts_smooth", f"median of {span}", lambda: moving_medians(values, *window), medians),
        ]

    gappy = np.where(np.random.default_rng(0).random(matrix.shape) < 0.1, np.nan, matrix)
    return [
        *(race for span in (5, 25, 1001) if span < matrix.shape[1] for race in moving(span)),
        Race(
            "ts_fill_gaps",
            "carry forward",
            lambda: for_each_series(carry_forward, values.like(gappy.flatten())),
            {"bottleneck": lambda: bottleneck.push(gappy)},
        ),
        Race(
            "ts_diff",
            "difference",
            writing(lagged_differences, 1, 1),
            {"coreforecast": lambda: grouped._diff(1)},  # its public Difference also keeps the tails
        ),
        Race(
            "ts_boxcox",
            "Box-Cox",
            lambda: boxcox(values.flat, 0.3),
            {"coreforecast": lambda: fixed.transform(grouped)},
        ),
        Race(
            "ts_inv_boxcox",
            "inverse Box-Cox",
            lambda: inverse_boxcox(values.flat, 0.3),
            {"coreforecast": lambda: fixed.inverse_transform(grouped)},
        ),
        Race(
            "ts_boxcox",
            "Guerrero's power",
            lambda: guerrero_powers(values, PERIOD),
            {"coreforecast": lambda: guerrero.fit(grouped)},
        ),
        Race(
            "ts_ewma",
            "EWMA (ours with limits and alarms)",
            writing(ewma, 0.0, 1.0, 0.2, ewma_widths(3, 0.2, matrix.shape[1]), outputs=4),
            {"coreforecast": lambda: ExponentiallyWeightedMean(0, 0.2).transform(grouped)},
        ),
        Race(
            "ts_summary",
            "ndiffs",
            lambda: map_series(ndiffs, values, PERIOD, 0, 2),
            {"coreforecast": lambda: grouped._num_diffs(2)},
        ),
        Race(
            "ts_summary",
            "nsdiffs",
            lambda: map_series(nsdiffs, values, PERIOD, 1),
            {"coreforecast": lambda: grouped._num_seas_diffs(PERIOD, 1)},
        ),
    ]
