"""The notation of ARIMA models, read and written."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels import limits
from duckts.kernels.arima.layout import ORDER_SIZE, state_sizes
from duckts.kernels.runtime import CallError, Ints, Texts
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.notation import Call, Node, Range, flag, whole

Span = tuple[int, int]  # the lowest and the highest


@dataclass(frozen=True)
class Specification:
    """The defaults are the automatic model's, as in R."""

    p: Span = (0, 5)
    d: Span = (0, 2)
    q: Span = (0, 5)
    seasonal_p: Span = (0, 2)
    seasonal_d: Span = (0, 1)
    seasonal_q: Span = (0, 2)
    automatic: bool = True
    stepwise: bool = True
    constant: bool | None = None  # None leaves it to the default, or to the automatic search
    period: float | None = None

    @property
    def arma_spans(self) -> tuple[Span, ...]:
        return self.p, self.q, self.seasonal_p, self.seasonal_q

    @property
    def names_season(self) -> bool:
        return not self.automatic and max(self.seasonal_p[1], self.seasonal_d[1], self.seasonal_q[1]) > 0

    @property
    def all_terms(self) -> int:
        """The ARMA terms of all the models in the ranges, which is a measure of a full search's work."""
        models = math.prod(high - low + 1 for low, high in self.arma_spans)
        return models * sum(map(sum, self.arma_spans)) // 2

    @property
    def is_fixed(self) -> bool:
        return all(low == high for low, high in (*self.arma_spans, self.d, self.seasonal_d))

    def spell_automatic(self, period: int) -> str:
        suffix = " without constant" if self.constant is False else ""
        return f"arima(stepwise = {str(self.stepwise).lower()})[{period}]{suffix}"

    def largest_state(self, period: int) -> int:
        highs = [high for _, high in (*self.arma_spans, (0, 0), self.d, self.seasonal_d)]
        return int(state_sizes(np.array([[*highs, period]]))[0])


def read_specification(call: Call) -> Specification:
    call.allow(3, ("stepwise",), ("seasonal", "period", "suffix"))
    specification = Specification(period=call.period)
    if call.arguments or call.seasonal is not None:
        specification = _read_orders(call)
    elif call.period is not None and not 1 <= call.period <= limits.MAX_PERIOD:
        raise CallError(f"arima's period must be a number from 1 to {limits.MAX_PERIOD:,}")
    if "stepwise" in call.keywords:
        specification = replace(specification, stepwise=flag(call.keywords["stepwise"], "arima's stepwise"))
    if not specification.stepwise and specification.all_terms > limits.MAX_ARIMA_TERMS:
        raise CallError(
            f"the models in arima's ranges have {specification.all_terms:,} terms in all, above the limit of "
            f"{limits.MAX_ARIMA_TERMS:,}; narrow the ranges, or add stepwise = true"
        )
    return _with_suffix(specification, call.suffix)


def _read_orders(call: Call) -> Specification:
    seasonal = (0.0, 0.0, 0.0) if call.seasonal is None else call.seasonal
    if len(call.arguments) != 3 or len(seasonal) != 3:
        raise CallError("each of arima's brackets takes three orders, as in arima(0,1,1)(0,1,1)[12]")
    if call.period is not None and call.seasonal is None:
        raise CallError("arima's [period] follows a seasonal bracket, as in arima(0,1,1)(0,1,1)[12]")
    p, d, q, seasonal_p, seasonal_d, seasonal_q = map(
        _span, (*call.arguments, *seasonal), "pdqPDQ", limits.MAX_ARIMA_ORDERS
    )
    specification = Specification(
        p, d, q, seasonal_p, seasonal_d, seasonal_q, automatic=False, stepwise=False
    )
    if call.period is None:
        return specification
    period = whole(call.period, "arima's period", 1 + specification.names_season, limits.MAX_PERIOD)
    if complaint := state_complaint(specification, period):
        raise CallError(complaint)
    return replace(specification, period=period)


def _span(node: Node, name: str, most: int) -> Span:
    ends = (node.low, node.high) if isinstance(node, Range) else (node, node)
    low, high = (whole(end, f"arima's {name}", 0, most) for end in ends)
    if low > high:
        raise CallError(f"arima's range for {name} must run upward, as in 0:2")
    return low, high


def _with_suffix(specification: Specification, suffix: str | None) -> Specification:
    if suffix is None:
        return specification
    if suffix in ("without constant", "without mean", "without drift"):
        return replace(specification, constant=False)
    wanted = {"with mean": {0}, "with drift": {1}, "with constant": {0, 1}}.get(suffix)
    if wanted is None:
        raise CallError(f"arima takes 'with mean', 'with drift' or 'without constant', not '{suffix[:40]}'")
    differences = set(map(sum, zip(specification.d, specification.seasonal_d, strict=True)))
    if not differences <= wanted:
        advice = "write the orders, or leave it out"
        if differences == {0}:
            advice = "for a trend without differencing, use tslm(trend, errors = arima)"
        elif len(differences) == 1:
            advice = "write 'with drift'" if differences == {1} else "leave it out"
        raise CallError(
            f"arima takes '{suffix}' only where its orders fix d + D at {' or '.join(map(str, wanted))}; "
            + advice
        )
    return replace(specification, constant=True)


def state_complaint(specification: Specification, period: int) -> str | None:
    if (size := specification.largest_state(period)) <= limits.MAX_ARIMA_STATE:
        return None
    return (
        f"with a period of {period:,} this arima reaches back {size:,} steps, above the limit of "
        f"{limits.MAX_ARIMA_STATE:,}; use plain arima, which carries a long season by Fourier terms"
    )


def spell_orders(orders: Ints) -> Texts:
    texts = np.empty(len(orders), object)
    for series in groups_of(*(orders[:, i] for i in range(ORDER_SIZE))):
        texts[series] = _spell(*orders[series[0]].tolist())
    return texts


def _spell(
    p: int, q: int, seasonal_p: int, seasonal_q: int, constant: int, d: int, seasonal_d: int, period: int
) -> str:
    text = f"arima({p},{d},{q})"
    if seasonal_p or seasonal_d or seasonal_q:
        text += f"({seasonal_p},{seasonal_d},{seasonal_q})[{period}]"
    if d or seasonal_d:
        return text + " with drift" * constant
    return text + (" with mean" if constant else " without constant")
