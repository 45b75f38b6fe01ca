"""`theta`: simple exponential smoothing with a share of the trend, on the seasonally adjusted series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from duckts.kernels.autocorrelation import autocorrelations
from duckts.kernels.runtime import (
    Bools,
    Each,
    Floats,
    Ints,
    Ragged,
    Remarks,
    Texts,
    for_each_series,
    map_series,
)
from duckts.kernels.seasonal_indices import seasonal_indices
from duckts.kernels.theta import (
    ALPHA,
    DYNAMIC_START,
    LARGEST_SHARE,
    LEVEL,
    SHARE,
    SLOPE,
    estimate,
    follow,
)
from duckts.kernels.vectors import norm
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Normal
from duckts.models.estimates import store, stored
from duckts.models.notation import Call, number, spell, word
from duckts.models.unseen import note_unseen_seasons

_METHODS = ("standard", "optimised", "dynamic")
_SEASONS = ("none", "additive", "multiplicative")
_NONE, _ADDITIVE, _MULTIPLICATIVE = range(3)
_NAMES = ("alpha", "share", "slope", "level")  # of a parameter vector's entries, when stored
_SIGNIFICANT = NormalDist().inv_cdf(0.95)


def build(call: Call) -> Model:
    call.allow(1, ("alpha", "theta", "season"))
    settings = call.keywords
    method = word(call.arguments[0], "the method of theta", _METHODS) if call.arguments else "standard"
    return Theta(
        method,
        number(settings["alpha"], "alpha", 0, 1) if "alpha" in settings else math.nan,
        number(settings["theta"], "theta", 1, 1e6) if "theta" in settings else math.nan,
        _SEASONS.index(word(settings["season"], "season", _SEASONS)) if "season" in settings else None,
    )


@dataclass(frozen=True)
class Theta(Model):
    method: str
    alpha: float  # this and theta are NaN unless given
    theta: float
    season: int | None
    family = "theta"

    @property
    def needs_season(self) -> bool:
        return bool(self.season)

    @property
    def standard(self) -> bool:
        """As in R: alpha is fitted without the trend, and the variance ignores the seasonal index."""
        return self.method == "standard"

    @property
    def dynamic(self) -> bool:
        return self.method == "dynamic"

    @property
    def estimated(self) -> int:
        """How many of the level, alpha and theta."""
        return 1 + math.isnan(self.alpha) + (math.isnan(self.theta) and not self.standard)

    def spell(self, season: int) -> str:
        given = [
            f"{name} = {spell(v)}" for name, v in (("alpha", self.alpha), ("theta", self.theta)) if v >= 0
        ]
        method = [] if self.standard else [self.method]
        return f"theta({', '.join([*method, *given, f'season = {_SEASONS[season]}'])})"

    def fit(self, history: History) -> Fit:
        y, remarks, observed = history.y, Remarks(len(history)), history.y.observed()
        needed = self.estimated + 1 + DYNAMIC_START * self.dynamic
        remarks.fail(
            observed < needed,
            lambda i: f"theta needs {needed} values but the series has {observed[i]}; use naive",
        )
        kinds = self._choose_seasons(history, remarks)
        seasons = _Seasons(
            kinds, seasonal_indices(y, history.period, kinds != _NONE, kinds == _MULTIPLICATIVE)
        )
        note_unseen_seasons(y, history.period, kinds != _NONE, remarks)
        adjusted = seasons.remove(y)
        share = 0.5 if self.standard and math.isnan(self.theta) else 1 - 1 / self.theta
        parameters = self._estimate(adjusted, np.tile([self.alpha, share, np.nan, np.nan], (len(y), 1)))
        return ThetaFit(self, history, remarks, seasons, adjusted, parameters, None)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        y, remarks = history.y, Remarks(len(history))
        parameters = np.column_stack([stored(estimates, name) for name in _NAMES])
        shift, period = history.elapsed - stored(estimates, "start"), history.period if self.season else 1
        indices = stored(estimates, "season", period)
        weights = parameters[:, [ALPHA, SHARE]]
        if self.season is None or np.isnan(parameters.sum(axis=1) + indices.sum(axis=1) + shift).any():
            raise ValueError("missing")
        if (
            (weights < 0).any()
            or (weights > 1).any()
            or (self.season == _MULTIPLICATIVE and indices.min() <= 0)
        ):
            raise ValueError("out of range")
        order = (np.arange(period) + (shift % period).astype(np.int64)[:, None]) % period
        rotated = Ragged.of(np.take_along_axis(indices, order, axis=1).ravel(), np.full(len(y), period))
        seasons = _Seasons(np.full(len(y), self.season), rotated)
        adjusted = seasons.remove(y)
        if len(moved := np.flatnonzero(shift)):
            parameters[moved] = self._estimate(adjusted.take(moved), parameters[moved])
        remarks.note(
            shift != 0,
            "the series does not start as the frozen fit's did, so the initial level was estimated again",
        )
        sigma = stored(estimates, "sigma", low=0)
        return ThetaFit(self, history, remarks, seasons, adjusted, parameters, sigma)

    def _estimate(self, adjusted: Ragged, parameters: Floats) -> Floats:
        """The level, and each other entry that is NaN."""
        if not self.standard:
            for_each_series(estimate, adjusted, self.dynamic, 0.1, 0.99, Each(parameters))
            return parameters
        found = _without_trend(parameters)
        for_each_series(estimate, adjusted, False, 1e-4, 1 - 1e-4, Each(found))
        found[:, SHARE] = parameters[:, SHARE]
        return found

    def _choose_seasons(self, history: History, remarks: Remarks) -> Ints:
        y, period, observed = history.y, history.period, history.y.observed()
        positive = y.count(y.flat <= 0) == 0
        if self.season == _NONE or (self.season is None and period == 1):
            return np.full(len(y), _NONE)
        if self.season is not None:
            remarks.fail(period == 1, "a seasonal theta needs a season; give period, or use season = none")
            remarks.fail(
                observed < 2 * period,
                lambda i: (
                    f"a season of {period} needs {2 * period} values but the series has {observed[i]}; "
                    "use season = none"
                ),
            )
            remarks.fail(
                ~positive & (self.season == _MULTIPLICATIVE),
                "a multiplicative season needs every value above 0; use season = additive",
            )
            return np.where(remarks.failed, _NONE, self.season)
        seasonal = observed > 2 * period
        remarks.note(~seasonal, f"a season of {period} needs over {2 * period} values, so none was tried")
        if len(series := np.flatnonzero(seasonal)):
            seasonal[series] = _shows_season(y.take(series), period)
        if history.zero_is_arbitrary:
            return np.where(seasonal, _ADDITIVE, _NONE)
        remarks.note(seasonal & ~positive, "not every value is above 0, so the season is additive")
        return np.where(seasonal, np.where(positive, _MULTIPLICATIVE, _ADDITIVE), _NONE)


def _shows_season(y: Ragged, period: int) -> Bools:
    """Whether the autocorrelation at the period is significant at 90%, by Bartlett's variance."""
    acf = np.nan_to_num(autocorrelations(y, period))
    variance = (1 + 2 * (acf[:, :-1] ** 2).sum(axis=1)) / y.observed()
    return np.abs(acf[:, -1]) > _SIGNIFICANT * np.sqrt(variance)


def _without_trend(parameters: Floats) -> Floats:
    return np.where(np.arange(len(_NAMES)) == SHARE, 0.0, parameters)


@dataclass(frozen=True)
class _Seasons:
    kinds: Ints
    indices: Ragged  # from the season of y[0]; a lone 0 where there is no season

    def at(self, series: Ints, positions: Ints) -> tuple[Floats, Floats]:
        """What multiplies an adjusted value, and what is then added to it."""
        index = self.indices.flat[self.indices.offsets[series] + positions % self.indices.lengths[series]]
        multiplies = (self.kinds == _MULTIPLICATIVE)[series]
        return np.where(multiplies, index, 1.0), np.where(multiplies, 0.0, index)

    def over(self, y: Ragged) -> tuple[Floats, Floats]:
        return self.at(y.spread(np.arange(len(y))), y.positions())

    def remove(self, y: Ragged) -> Ragged:
        if not self.kinds.any():
            return y
        factor, term = self.over(y)
        return y.like((y.flat - term) / factor)


@dataclass
class ThetaFit(Fit):
    model: Theta
    history: History
    remarks: Remarks
    seasons: _Seasons
    adjusted: Ragged
    parameters: Floats  # (series, entry)
    sigma: Floats | None  # by default, from the errors

    def __post_init__(self) -> None:
        used = _without_trend(self.parameters) if self.model.standard else self.parameters
        self._fitted, _ = self._follow(used, 0)
        errors = self.adjusted.like(self.innovations())
        self._n = errors.observed()
        self._root_squares = map_series(norm, errors.like(np.where(np.isnan(errors.flat), 0.0, errors.flat)))
        estimated = self._root_squares / np.sqrt(np.maximum(self._n - self.model.estimated, 1))
        self._sigma = estimated if self.sigma is None else self.sigma

    def _follow(self, parameters: Floats, horizon: int) -> tuple[Floats, Floats]:
        fitted, ahead = self.adjusted.blank(), np.empty((len(self.history), horizon))
        for_each_series(follow, self.adjusted, self.model.dynamic, Each(parameters), fitted, Each(ahead))
        return fitted.flat, ahead

    def selected(self) -> Texts:
        return np.array([self.model.spell(kind) for kind in range(len(_SEASONS))], object)[self.seasons.kinds]

    def forecast(self, future: Future) -> Normal:
        steps, y = np.arange(future.horizon), self.history.y
        _, ahead = self._follow(self.parameters, future.horizon)
        factor, term = self.seasons.at(np.arange(len(y))[:, None], y.lengths[:, None] + steps)
        wandering = steps * self.parameters[:, ALPHA, None] ** 2
        if self.model.standard:
            deviation = np.sqrt(1 + wandering)
        else:  # the drift is estimated too, and its error adds up
            deviation = factor * np.sqrt(1 + wandering * (1 + steps / y.lengths[:, None]))
        return Normal(ahead * factor + term, self._sigma[:, None] * deviation)

    def fitted(self) -> Floats:
        factor, term = self.seasons.over(self.history.y)
        return self._fitted * factor + term

    def innovations(self) -> Floats:
        return self.adjusted.flat - self._fitted

    def report(self) -> Report:
        y, n, periods = self.history.y, self._n.astype(float), self.seasons.indices.lengths
        alpha, share, slope, level = (self.parameters[:, entry] for entry in (ALPHA, SHARE, SLOPE, LEVEL))
        terms = {"alpha": alpha, "l[0]": level, "theta": 1 / (1 - np.minimum(share, LARGEST_SHARE))}
        if not self.model.dynamic:
            terms["drift"] = share * slope
        factors = np.where(np.isnan(self.innovations()), 1.0, self.seasons.over(y)[0])
        deviance = n * (2 * np.log(self._root_squares) + np.log(2 * np.pi / n) + 1)
        return Report(
            [Coefficient(term, values, np.full(len(y), np.nan)) for term, values in terms.items()],
            sigma2=self._sigma**2,
            log_lik=-deviance / 2 - y.reduce(np.add, np.log(factors)),
            parameters=(self.model.estimated + periods).astype(float),
            n=n,
            residual_df=np.full(len(y), np.inf),
            period=periods.astype(float),
        )

    def estimates(self) -> list[Estimates]:
        """`start` is the step of the first value, from which the seasons count."""
        entries = dict(zip(_NAMES, self.parameters.T, strict=True))
        found = store(**entries, sigma=self._sigma, start=self.history.elapsed.astype(float))
        return [own | {"season": self.seasons.indices[i].tolist()} for i, own in enumerate(found)]
