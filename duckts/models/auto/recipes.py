"""The models that `auto` blends for each kind of series, chosen on the data that docs/auto.md lists."""

from __future__ import annotations

from duckts.kernels.seasons import shortest_season
from duckts.models.auto.kinds import Kind, Sign

_SEASONAL_WALK = "arima(1,0,1)(0,1,1) with drift"
_WEEKS = (5, 7, 52)  # the periods of business days, days and weeks

# Each member is a scale and a model.
_Members = tuple[tuple[str, str], ...]

_LEVEL: _Members = (
    ("raw", "ets"),
    ("raw", "arima"),
    ("raw", "mean"),
    ("root", "theta"),
    ("root", "local_trend"),
)
_TRENDING: _Members = (
    ("raw", "local_trend"),
    ("raw", "arima(0,2,2)"),
    ("raw", "naive"),
    ("root", "local_trend"),
    ("root", "drift"),
    ("root", "arima(1,1,0) with drift"),
    ("log", "local_trend"),  # the only one to grow exponentially, so that trimming always stops a runaway
)
_ONE_CLEAR_SEASON: _Members = (
    ("raw", "arima"),
    ("raw", "snaive"),
    ("root", "arima(0,1,1)(0,1,0)"),
    ("root", "arima(1,0,0)(0,1,0)"),
    ("root", "arima(0,0,0)(0,1,0) with drift"),
)
_ONE_SEASON: _Members = (
    ("raw", "ets"),
    ("raw", "arima"),
    ("raw", "snaive"),
    ("root", "theta"),
    ("root", "arima(1,0,0)(0,1,0)"),
    ("root", "arima(0,1,1)(0,1,0)"),
)
_QUARTERLY: _Members = (
    ("raw", "arima"),
    ("raw", "theta(optimised)"),
    ("raw", "snaive"),
    ("root", "ets"),
    ("root", _SEASONAL_WALK),
    ("root", "deseason(local_trend)"),
    ("root", "stl(local_trend)"),
    ("log", "deseason(local_trend)"),
)
_MONTHLY: _Members = (
    ("raw", "ets(Z,Ad,Z)"),
    ("raw", "arima"),
    ("raw", "snaive"),
    ("root", _SEASONAL_WALK),
    ("root", "deseason(local_trend)"),
    ("root", "deseason(theta)"),
    ("log", "deseason(theta(dynamic))"),
    ("log", "deseason(ets(A,Ad,N))"),
)
# With a yearly season too, only one member may ignore it, so that trimming can drop that one.
_DAILY_WITH_YEARS: _Members = (
    ("raw", "deseason(arima)"),
    ("raw", "snaive"),
    ("root", "deseason(arima(1,1,1))"),
    ("root", "deseason(arima(2,0,1))"),
    ("root", "deseason(theta(dynamic))"),
)
_DAILY: _Members = (*_DAILY_WITH_YEARS, ("root", _SEASONAL_WALK), ("raw", "demand"))
_HOURLY: _Members = (
    ("raw", "deseason(arima(2,0,1))"),
    ("root", "deseason(arima)"),
    ("root", "deseason(arima(1,1,1))"),
    ("root", "stl(arima(1,1,1))"),
    ("root", "stl(ses, robust = true)"),
)
_SIMPLE = {
    Kind.CONSTANT: "ses(alpha = 0.3)",  # frozen, it follows the series once that moves
    Kind.FEW_LEVEL: "blend(naive, mean)",
    Kind.FEW_TRENDING: "blend(drift)",
}
_BY_KIND = {
    Kind.LEVEL: _LEVEL,
    Kind.TRENDING: _TRENDING,
    Kind.ONE_SEASON: _ONE_SEASON,
    Kind.ONE_CLEAR_SEASON: _ONE_CLEAR_SEASON,
}


def recipe(kind: Kind, sign: Sign, periods: tuple[float, ...], has_season: bool) -> str:
    """The notation for a series. It has a season if it spans two cycles of the shortest."""
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if kind == Kind.SPARSE:
        return f"demand[{shortest_season(periods) if has_season else 1}]"
    if kind == Kind.EXPONENTIAL:
        growth = "log(deseason({}))" if has_season else "log({})"
        return f"blend({growth.format('drift')}, {growth.format('theta(dynamic)')})"
    members = _seasonal(periods) if kind == Kind.SEASONAL else _BY_KIND[kind]
    if sign == Sign.ANY:
        members = tuple(member for member in members if member[1] != "demand")
    return f"blend({', '.join(dict.fromkeys(_scaled(scale, model, sign) for scale, model in members))})"


def _seasonal(periods: tuple[float, ...]) -> _Members:
    period = shortest_season(periods)
    if period in _WEEKS:
        return _DAILY if len(periods) == 1 else _DAILY_WITH_YEARS
    return _QUARTERLY if period <= 4 else _MONTHLY if period <= 13 else _HOURLY


def _scaled(scale: str, model: str, sign: Sign) -> str:
    """The strongest transform, up to the one asked, that the values allow."""
    if scale == "raw" or sign == Sign.ANY:
        return model
    return f"log({model})" if scale == "log" and sign == Sign.POSITIVE else f"boxcox({model}, 0.5)"
