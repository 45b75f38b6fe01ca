"""The classical method of `ts_decompose`."""

from duckts.functions.decompose.method import Components, Method, note_rounded_periods, require_two_seasons
from duckts.kernels.classical import classical
from duckts.kernels.runtime import map_series
from duckts.series.batch import Batch


def _decompose(batch: Batch, multiplicative: bool) -> Components:
    values, remarks = batch.values, batch.remarks
    trend, seasonal = values.blank(), values.blank()
    if batch.period < 2:
        remarks.fail(True, "the series has no season; give a period, or use the method 'stl' for its trend")
    else:
        require_two_seasons(batch)
        unseen = map_series(classical, values, batch.period, multiplicative, trend, seasonal)
        note_rounded_periods(batch, batch.periods[:1])
        remarks.note(values.observed() < values.lengths, "gaps were interpolated for the trend")
        remarks.note(unseen > 0, "a season with no value to go by was given a neutral index")
    return Components(trend.flat, seasonal.flat[:, None])


CLASSICAL = Method(_decompose)
