"""`log(M)`, `log1p(M)` and `boxcox(M)`: M on the transformed series, its results transformed back."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.boxcox import boxcox, guerrero_powers, inverse_boxcox
from duckts.kernels.runtime import CallError, Floats, Remarks
from duckts.models.contract import Estimates, Fit, Future, History, Model
from duckts.models.distributions import Distribution
from duckts.models.estimates import stored
from duckts.models.notation import Call, number, spell
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model

_LARGEST_POWER = 10.0
# Outside these, y^power is lost beside the 1 that is subtracted from it, or its square overflows.
_LEAST_SCALE, _MOST_SCALE = 1e-6, 1e100


def build(call: Call) -> Model:
    if call.name != "boxcox":
        call.allow(arguments=1)
        return Logarithm(inner_model(call), call.name)
    call.allow(arguments=2, keywords=("power",))
    given = [*call.arguments[1:], *call.keywords.values()]
    if len(given) > 1:
        raise CallError("boxcox's power is given twice")
    power = number(given[0], "boxcox's power", -_LARGEST_POWER, _LARGEST_POWER) if given else None
    return BoxCox(inner_model(call), power)


@dataclass(frozen=True)
class Logarithm(Wrapper):
    name: str
    family = "transform"

    def wrap(self, history: History, estimates: Stored) -> Fit:
        y, remarks = history.y, Remarks(len(history))
        if self.name == "log":
            message = (
                "log needs positive values but the series has one at or below 0; use log1p, or no transform"
            )
            remarks.fail(y.count(y.flat <= 0) > 0, message)
            logs = replace(history.with_values(np.log(y.flat)), zero_is_arbitrary=True)
        else:
            message = "log1p needs values above -1, and the series has one that is not; use no transform"
            remarks.fail(y.count(y.flat <= -1) > 0, message)
            logs = history.with_values(np.log1p(y.flat))
        return _LogarithmFit(history, self.fit_inner(logs, estimates, remarks), self.name)


class _LogarithmFit(WrappedFit):
    def fitted(self) -> Floats:
        return self.invert(self.inner.fitted())

    def forecast(self, future: Future) -> Distribution:
        return _BackTransformed(self.inner.forecast(future), self)

    def invert(self, x: Floats) -> Floats:
        return np.exp(x) if self.name == "log" else np.expm1(x)

    def curvature(self, x: Floats) -> Floats:
        return np.exp(x)


@dataclass(frozen=True)
class BoxCox(Wrapper):
    power: float | None  # None is Guerrero's
    family = "transform"

    def outline(self, estimates: Estimates) -> tuple[Model, Estimates]:
        return Wrapper.outline(BoxCox(self.inner, None), estimates | {"power": self.power})

    def wrap(self, history: History, estimates: Stored) -> Fit:
        y, remarks = history.y, Remarks(len(history))
        least, largest = y.reduce(np.fmin, y.flat), y.reduce(np.fmax, np.abs(y.flat))
        power = self._powers(history, estimates, least, remarks)
        remarks.fail(
            (power <= 0) & (least <= 0),
            "boxcox with a power at or below 0 needs positive values; give a power above 0",
        )
        unit = _units(largest, power) if estimates is None else stored(estimates, "unit", low=1e-320)
        remarks.note(unit != 1, lambda i: f"the values were divided by {unit[i]:g} before the transform")
        transformed = boxcox(y.flat / y.spread(unit), y.spread(power))
        remarks.fail(
            y.count(np.isfinite(transformed) == np.isnan(y.flat)) > 0,
            "the transformed values are not finite; give boxcox a power nearer to 0",
        )
        inner = self.fit_inner(
            replace(history.with_values(transformed), zero_is_arbitrary=True), estimates, remarks
        )
        # A negative power's inverse has a pole. Halfway there from the largest value, it goes on straight.
        knee = np.where(power < 0, ((largest / unit) ** power / 2 - 1) / power, np.inf)
        return _BoxCoxFit(history, inner, _Power(power, unit, knee, np.where(least < 0, -np.inf, 0)))

    def _powers(self, history: History, estimates: Stored, least: Floats, remarks: Remarks) -> Floats:
        if self.power is not None:
            return np.full(len(history), self.power)
        if estimates is not None:
            return stored(estimates, "power")
        powers = guerrero_powers(history.y, history.period).round(6) + 0.0  # short enough to read
        remarks.note(least < 0, "Guerrero's method needs values at or above 0, so the power is 1")
        remarks.note(
            np.isnan(powers) & (least >= 0), "the series is too short or flat to choose a power, so it is 1"
        )
        return np.where(np.isnan(powers), 1.0, powers)


def _units(largest: Floats, power: Floats) -> Floats:
    scale = largest**power
    extreme = (largest > 0) & ((scale < _LEAST_SCALE) | (scale > _MOST_SCALE))
    return np.where(extreme, 10 ** np.floor(np.log10(largest)), 1.0)


@dataclass(frozen=True)
class _Power:
    """The way back from a Box-Cox transform. Its arrays broadcast against the values."""

    power: Floats
    unit: Floats
    knee: Floats  # the transformed value past which the inverse follows its tangent
    floor: Floats  # 0, unless the series has negative values

    def invert(self, x: Floats) -> Floats:
        y = inverse_boxcox(np.minimum(x, self.knee), self.power)
        if (past := x > self.knee).any():
            y = np.where(past, y * (1 + (x - self.knee) / (1 + self.power * self.knee)), y)
        return np.maximum(y * self.unit, self.floor)

    def curvature(self, x: Floats) -> Floats:
        base = 1 + self.power * x
        return np.where((x > self.knee) | (base == 0), 0, (1 - self.power) * self.invert(x) / base / base)


class _BoxCoxFit(WrappedFit):
    def __init__(self, history: History, inner: Fit, transform: _Power) -> None:
        powers, which = np.unique(transform.power, return_inverse=True)
        settings = np.array([f", {spell(power)}" for power in powers.tolist()], object)[which]
        super().__init__(history, inner, "boxcox", settings)
        self.transform = transform

    def fitted(self) -> Floats:
        return _Power(*map(self.history.y.spread, vars(self.transform).values())).invert(self.inner.fitted())

    def forecast(self, future: Future) -> Distribution:
        by_row = _Power(*(array[:, None] for array in vars(self.transform).values()))
        return _BackTransformed(self.inner.forecast(future), by_row)

    def estimates(self) -> list[Estimates]:
        units = self.transform.unit.tolist()
        return [{"unit": unit, **rest} for unit, rest in zip(units, super().estimates(), strict=True)]


@dataclass(frozen=True)
class _BackTransformed(Distribution):
    inner: Distribution
    transform: _LogarithmFit | _Power

    @functools.cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        return self.inner.mean(), self.inner.std_dev()

    def mean(self) -> Floats:
        """fable's second-order mean, kept within a standard deviation: near a range's edge it runs away."""
        (centre, scale), invert = self._moments, self.transform.invert
        scale = np.where(np.isnan(scale), 0, scale)
        mean = invert(centre) + self.transform.curvature(centre) * scale * scale / 2
        return np.clip(mean, invert(centre - scale), invert(centre + scale))

    def std_dev(self) -> Floats:
        """By three-point Gauss-Hermite quadrature, which is of the mean's order and needs no derivative."""
        (centre, scale), invert = self._moments, self.transform.invert
        low, middle, high = (invert(centre + node * math.sqrt(3) * scale) for node in (-1, 0, 1))
        return np.hypot((high - low) / math.sqrt(12), (high - middle + low - middle) / math.sqrt(18))

    def quantile(self, probability: float) -> Floats:
        return self.transform.invert(self.inner.quantile(probability))
