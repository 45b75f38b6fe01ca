"""What the methods X-11 and SEATS share: the model, and which series they take."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from duckts.functions.decompose.method import Components
from duckts.functions.options import Flag, Kind, Option, Text
from duckts.kernels.limits import MAX_ADJUSTED_GAPS, MAX_ADJUSTED_STEPS
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import CallError, Floats, Ints, Ragged, Remarks, map_series
from duckts.models.adjustment import AIRLINE
from duckts.models.notation import Call, parse
from duckts.models.registry import importing_models, read_model
from duckts.series.batch import Batch

if TYPE_CHECKING:
    from duckts.models.adjustment.preadjustment import Preadjusted

NO_MODEL = "none"
PERIODS = (4, 12)
_LEAST_YEARS = 3


class _ArimaText(Kind):
    allowed = f"an arima model such as '{AIRLINE}', or '{NO_MODEL}'"

    def read(self, value: Any) -> str:
        with importing_models:
            from duckts.models.arima.model import Arima

        text = Text().read(value).strip().lower()
        if text == NO_MODEL:
            return text
        if not (text.startswith("arima") and isinstance(model := read_model(text), Arima)):
            raise ValueError(text)
        specification = model.specification
        if specification.d[1] > 2 or specification.seasonal_d[1] > 1:
            raise CallError("seasonal adjustment takes at most two differences and one seasonal difference")
        if specification.period not in (None, *PERIODS):
            raise CallError("seasonal adjustment takes the period 4 or 12, or leaves it to the series")
        return text


MODEL = Option(
    "model",
    _ArimaText(),
    "The ARIMA model that estimates gaps and outliers, extends the series for X-11, and is decomposed by "
    "SEATS; 'none' is plain X-11, with no search for outliers.",
    AIRLINE,
)
OUTLIERS = Option("outliers", Flag(), "Find spikes and level shifts, and keep them out of the season.", True)


@dataclass(frozen=True)
class Task:
    """The series that can be adjusted. Additive ones are in units that bring them near 1."""

    values: Ragged
    period: int
    first_seasons: Ints
    multiplicative: bool
    remarks: Remarks

    def preadjusted(self, model: str, outliers: bool) -> Preadjusted:
        """Under `multiplicative`, of the logarithms."""
        with importing_models:
            from duckts.models.adjustment.preadjustment import preadjust

        y = self.values.like(np.log(self.values.flat)) if self.multiplicative else self.values
        return preadjust(y, self.period, read_model(model), outliers, self.remarks)


def adjust(
    batch: Batch, multiplicative: bool, model: str, method: Callable[[Task], tuple[Floats, Floats]]
) -> Components:
    """Refuses the series that neither method takes. `method` gives the others' trend and seasonal."""
    values, remarks = batch.values, batch.remarks
    _refuse_unfit(batch, model)
    trend, seasonal = np.full((2, len(values.flat)), np.nan)
    if len(sound := np.flatnonzero(~remarks.failed)):
        where = values.locate(sound, 0, values.lengths[sound])
        y = values.flat[where.flat]
        units = 1.0 if multiplicative else where.spread(map_series(magnitude, where.like(y)))
        seasons = batch.grid.calendar_index[sound] % batch.period
        task = Task(where.like(y / units), batch.period, seasons, multiplicative, Remarks(len(sound)))
        trend[where.flat], seasonal[where.flat] = (component * units for component in method(task))
        remarks.absorb(task.remarks, sound)
    return Components(trend, seasonal[:, None])


def _refuse_unfit(batch: Batch, model: str) -> None:
    remarks, period, lengths = batch.remarks, batch.period, batch.values.lengths
    if not batch.periods or batch.periods[0] not in PERIODS:
        remarks.fail(
            True, "this method takes monthly or quarterly series; use 'stl', or give every and aggregate"
        )
        return
    if isinstance(call := parse(model), Call) and call.period not in (None, period):
        remarks.fail(True, f"the series' period is {period}, not the model's; leave out [{call.period:g}]")
    observed = batch.values.observed()
    remarks.fail(
        (lengths < _LEAST_YEARS * period) | (observed <= 2 * period),
        f"too short: give at least three years ({_LEAST_YEARS * period} values), or use the method 'stl'",
    )
    modelled = (observed < lengths) | (model != NO_MODEL)
    remarks.fail(
        modelled & (lengths > MAX_ADJUSTED_STEPS),
        f"past the limit of {MAX_ADJUSTED_STEPS:,} steps for a model; shorten it, or use 'stl'",
    )
    remarks.fail(
        lengths - observed > MAX_ADJUSTED_GAPS,
        f"past the limit of {MAX_ADJUSTED_GAPS:,} missing values for this method; give fill, or use 'stl'",
    )
