"""One fit made of several, each of some of the batch's series."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duckts.kernels.runtime import Floats, Ints, Remarks, Texts
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Report
from duckts.models.distributions import Distribution

_FIGURES = ("sigma2", "log_lik", "parameters", "n", "residual_df", "period")


class Routed(Fit):
    """`routes` pairs series with their fit. A series on no route must be failed in `remarks`."""

    def __init__(
        self, history: History, routes: Sequence[tuple[Ints, Fit]], remarks: Remarks | None = None
    ) -> None:
        self.history, self.routes = history, routes
        self.remarks = Remarks(len(history)) if remarks is None else remarks
        for series, fit in routes:
            self.remarks.absorb(fit.remarks, series)

    def selected(self) -> Texts:
        selected = np.full(len(self.history), "", object)
        for series, fit in self.routes:
            selected[series] = fit.selected()
        return selected

    def forecast(self, future: Future) -> Distribution:
        parts = [
            (series, fit.forecast(self.future_of(fit, future.take(series)))) for series, fit in self.routes
        ]
        return (
            parts[0][1]
            if self._is_direct
            else _RoutedDistribution((len(self.history), future.horizon), parts)
        )

    def future_of(self, fit: Fit, future: Future) -> Future:
        """The future as one route's fit takes it."""
        return future

    @property
    def _is_direct(self) -> bool:
        """Whether one route has every series, in order."""
        return len(self.routes) == 1 and np.array_equal(self.routes[0][0], np.arange(len(self.history)))

    def fitted(self) -> Floats:
        return self._by_time((series, fit.fitted()) for series, fit in self.routes)

    def innovations(self) -> Floats:
        return self._by_time((series, fit.innovations()) for series, fit in self.routes)

    def report(self) -> Report:
        size = (len(self.history),)
        reports = [(series, fit.report()) for series, fit in self.routes]
        coefficients = _gather_coefficients(size, reports)
        figures = {name: _gather(size, [(s, getattr(r, name)) for s, r in reports]) for name in _FIGURES}
        details = {
            name: _gather_detail(size[0], [(s, r.details[name]) for s, r in reports if name in r.details])
            for name in {name for _, report in reports for name in report.details}
        }
        return Report(coefficients, **figures, details=details)

    def estimates(self) -> list[Estimates]:
        estimates: list[Estimates] = [{} for _ in range(len(self.history))]
        for series, fit in self.routes:
            for index, found in zip(series, fit.estimates(), strict=True):
                estimates[index] = found
        return estimates

    def _by_time(self, parts: Iterable[tuple[Ints, Floats]]) -> Floats:
        if self._is_direct:
            return next(iter(parts))[1]
        y = self.history.y
        return _gather(y.flat.shape, ((y.locate(s, 0, y.lengths[s]).flat, values) for s, values in parts))


def fit_sound(history: History, remarks: Remarks, fit: Callable[[Ints, History], Fit]) -> Fit:
    """`fit(series, their history)` for the series that `remarks` has not failed, with those remarks added."""
    sound = np.flatnonzero(~remarks.failed)
    if len(sound) < len(history):
        return Routed(history, [(sound, fit(sound, history.take(sound)))] if len(sound) else [], remarks)
    whole = fit(sound, history)
    whole.remarks.absorb(remarks)
    return whole


@dataclass(frozen=True)
class _RoutedDistribution(Distribution):
    shape: tuple[int, int]
    parts: Sequence[tuple[Ints, Distribution]]

    def mean(self) -> Floats:
        return _gather(self.shape, ((series, part.mean()) for series, part in self.parts))

    def std_dev(self) -> Floats:
        return _gather(self.shape, ((series, part.std_dev()) for series, part in self.parts))

    def quantile(self, probability: float) -> Floats:
        return _gather(self.shape, ((series, part.quantile(probability)) for series, part in self.parts))


def _gather(shape: tuple[int, ...], parts: Iterable[tuple[Ints, Floats]]) -> Floats:
    whole = np.full(shape, np.nan)
    for where, values in parts:
        whole[where] = values
    return whole


def _gather_coefficients(size: tuple[int], reports: Sequence[tuple[Ints, Report]]) -> list[Coefficient]:
    """Routes share an entry where they have a term in the same place, which keeps each one's order."""
    alike = defaultdict(list)
    for series, report in reports:
        for place, coefficient in enumerate(report.coefficients):
            alike[place, coefficient.term, coefficient.vif is not None].append((series, coefficient))
    return [
        Coefficient(
            term,
            _gather(size, ((series, c.estimate) for series, c in parts)),
            _gather(size, ((series, c.std_error) for series, c in parts)),
            _gather(size, ((series, c.vif) for series, c in parts if c.vif is not None)) if has_vif else None,
        )
        for (_, term, has_vif), parts in sorted(alike.items())
    ]


def _gather_detail(size: int, parts: Sequence[tuple[Ints, NDArray[Any]]]) -> NDArray[Any]:
    width = map(max, zip(*(values.shape[1:] for _, values in parts), strict=True))
    whole = np.full((size, *width), np.nan, np.result_type(float, *(values.dtype for _, values in parts)))
    for series, values in parts:
        corner: Any = (series, *map(slice, values.shape[1:]))
        whole[corner] = values
    return whole
