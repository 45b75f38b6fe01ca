"""`average(M, M, ...)`: the weighted mean of several models' forecasts, and of their quantiles."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.limits import MAX_MODELS
from duckts.kernels.runtime import CallError, Floats, Remarks, Texts
from duckts.models.contract import Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.notation import Call, Weighted, spell
from duckts.models.registry import build_model
from duckts.models.restoring import handed_on, stand_in
from duckts.models.wrapping import notation_of


def build(call: Call) -> Model:
    call.allow(arguments=MAX_MODELS)
    return Average(*read_members(call))


def read_members(call: Call) -> tuple[tuple[Model, ...], tuple[float, ...] | None]:
    """The models among a call's arguments, and their weights as written, if it has any."""
    if not call.arguments:
        raise CallError(f"{call.name} needs models to combine, as in {call.name}(arima, ets)")
    weights = tuple(node.weight for node in call.arguments if isinstance(node, Weighted))
    if weights and len(weights) < len(call.arguments):
        raise CallError(f"{call.name} takes a weight for every model, or for none")
    if weights and not (min(weights) >= 0 and 0 < sum(weights) < math.inf):
        raise CallError(f"the weights of {call.name} must be 0 or more, and not all 0")
    members = tuple(build_model(node.node if isinstance(node, Weighted) else node) for node in call.arguments)
    return members, weights or None


@dataclass(frozen=True)
class Average(Model):
    members: tuple[Model, ...]
    weights: tuple[float, ...] | None
    family = "average"

    @property
    def takes_regressors(self) -> bool:
        return any(member.takes_regressors for member in self.members)

    @property
    def needs_season(self) -> bool:
        return any(member.needs_season for member in self.members)

    def outline(self, estimates: Estimates) -> tuple[Model, Estimates]:
        members = [handed_on(*pair) for pair in zip(self.members, estimates["models"], strict=True)]
        return replace(self, members=tuple(map(stand_in, self.members))), estimates | {"models": members}

    def fit(self, history: History) -> Fit:
        return self.combine(history, [member.fit(history_for(member, history)) for member in self.members])

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        by_member = zip(*(found["models"] for found in estimates), strict=True)
        pairs = zip(self.members, by_member, strict=True)
        return self.combine(
            history, [member.restore(history_for(member, history), own) for member, own in pairs]
        )

    def combine(self, history: History, fits: Sequence[Fit]) -> Fit:
        fit = AverageFit(history, fits, self.weights)
        if history.regressor_names and not all(member.takes_regressors for member in self.members):
            fit.remarks.note(True, "only the models that can use the regressors were given them")
        return fit


def history_for(member: Model, history: History) -> History:
    return history if member.takes_regressors or not history.regressor_names else history.with_regressors([])


class AverageFit(Fit):
    """A series fails with any member. Another combination overrides `name`, `settings` and `combine`."""

    name = "average"
    settings: str | Texts = ""  # what follows the members in the notation

    def __init__(self, history: History, fits: Sequence[Fit], weights: Sequence[float] | None) -> None:
        self.history, self.fits, self.remarks = history, fits, Remarks(len(history))
        self.prefixes = [f"{spell(weight)}*" for weight in weights] if weights else [""] * len(fits)
        self.shares = (
            [weight / sum(weights) for weight in weights] if weights else [1 / len(fits)] * len(fits)
        )
        for fit in fits:
            self.remarks.absorb(fit.remarks)

    def selected(self) -> Texts:
        members = (prefix + notation_of(fit) for prefix, fit in zip(self.prefixes, self.fits, strict=True))
        return f"{self.name}(" + functools.reduce(lambda a, b: a + ", " + b, members) + (self.settings + ")")

    def forecast(self, future: Future) -> Distribution:
        bare = future.with_regressors([])
        return self.combine(
            [fit.forecast(future if fit.history.regressor_names else bare) for fit in self.fits]
        )

    def combine(self, forecasts: Sequence[Distribution]) -> Distribution:
        return _Averaged(forecasts, self.shares)

    def fitted(self) -> Floats:
        return weighted_mean((fit.fitted() for fit in self.fits), self.shares)

    def report(self) -> Report:
        """The members' coefficients, numbered. A combination has no likelihood."""
        reports = [fit.report() for fit in self.fits]
        coefficients = [
            replace(coefficient, term=f"model{place}.{coefficient.term}")
            for place, report in enumerate(reports, 1)
            for coefficient in report.coefficients
        ]
        period = np.fmax.reduce([report.period for report in reports])
        return replace(
            self.report_without_likelihood(coefficients, period),
            residual_df=np.fmin.reduce([report.residual_df for report in reports]),
        )

    def estimates(self) -> list[Estimates]:
        return [{"models": list(own)} for own in zip(*(fit.estimates() for fit in self.fits), strict=True)]


def weighted_mean(arrays: Iterable[Floats], shares: Sequence[float]) -> Floats:
    return functools.reduce(
        np.add, (share * array for share, array in zip(shares, arrays, strict=True) if share)
    )


@dataclass(frozen=True)
class _Averaged(Distribution):
    """Averaging quantiles takes the members' errors to move together, as they nearly do."""

    members: Sequence[Distribution]
    shares: Sequence[float]

    def mean(self) -> Floats:
        return weighted_mean((member.mean() for member in self.members), self.shares)

    def std_dev(self) -> Floats:
        return weighted_mean((member.std_dev() for member in self.members), self.shares)

    def quantile(self, probability: float) -> Floats:
        return weighted_mean((member.quantile(probability) for member in self.members), self.shares)
