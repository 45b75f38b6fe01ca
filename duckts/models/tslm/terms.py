"""The time terms of a regression: their notation, their names and their columns."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.fourier import fourier_names, fourier_terms
from duckts.kernels.limits import MAX_PERIOD, MAX_TERMS, MAX_TREND_DEGREE
from duckts.kernels.runtime import CallError, Floats, Ints, Remarks
from duckts.models.contract import History
from duckts.models.notation import Call, Node, Sum, number, spell, whole

# fable names a season's dummies after its cycle.
_CYCLES = {4: "year", 12: "year", 52: "year", 5: "week", 7: "week", 168: "week", 24: "day", 48: "day"}


@dataclass(frozen=True)
class Trend:
    degree: int

    def __str__(self) -> str:
        return "trend" if self.degree == 1 else f"trend({self.degree})"

    def names(self) -> tuple[str, ...]:
        return ("trend()", *(f"I(trend()^{power})" for power in range(2, self.degree + 1)))

    def columns(self, times: Ints, calendar: Ints) -> Floats:
        return np.vander(times.astype(float), self.degree + 1, increasing=True)[:, 1:]


@dataclass(frozen=True)
class Season:
    """A dummy for each season but the calendar's first."""

    period: float  # 0 stands for the series' own

    def __str__(self) -> str:
        return f"season({spell(self.period)})" if self.period else "season"

    def names(self) -> tuple[str, ...]:
        period = round(self.period)
        cycle = _CYCLES.get(period, f"season_{period}_")
        return tuple(f"season(){cycle}{season}" for season in range(2, period + 1))

    def columns(self, times: Ints, calendar: Ints) -> Floats:
        period = round(self.period)
        dummies = np.zeros((len(times), period))
        dummies[np.arange(len(times)), calendar % period] = 1
        return dummies[:, 1:]


@dataclass(frozen=True)
class Fourier:
    harmonics: int
    period: float  # 0 stands for the series' own

    def __str__(self) -> str:
        return (
            f"fourier({self.harmonics}, {spell(self.period)})"
            if self.period
            else f"fourier({self.harmonics})"
        )

    def names(self) -> tuple[str, ...]:
        return tuple(
            f"fourier(K = {self.harmonics}){name}" for name in fourier_names(self.harmonics, self.period)
        )

    def columns(self, times: Ints, calendar: Ints) -> Floats:
        return fourier_terms(times, self.harmonics, self.period)

    def fault(self) -> str | None:
        if 2 * self.harmonics <= self.period:
            return None
        return (
            f"fourier's K is {self.harmonics} but can be at most half the period of {self.period:g}; lower it"
        )


Term = Trend | Season | Fourier


@dataclass(frozen=True)
class Terms:
    members: tuple[Term, ...]

    @staticmethod
    def read(node: Node) -> Terms:
        nodes = node.terms if isinstance(node, Sum) else (node,)
        terms = Terms(tuple(_read_term(term) for term in nodes if term != 1.0))
        if terms.width > MAX_TERMS:
            raise CallError(f"tslm has more terms than the limit of {MAX_TERMS:,}")
        return terms

    def __str__(self) -> str:
        return " + ".join(map(str, self.members)) or "1"

    @property
    def needs_season(self) -> bool:
        return any(not isinstance(term, Trend) and not term.period for term in self.members)

    @property
    def period(self) -> float:
        """The shortest season among the terms, or 1."""
        return min((term.period for term in self.members if not isinstance(term, Trend)), default=1)

    @property
    def width(self) -> int:
        """At least the number of columns, found without naming them."""
        return sum(
            t.degree
            if isinstance(t, Trend)
            else round(t.period)
            if isinstance(t, Season)
            else 2 * t.harmonics
            for t in self.members
        )

    def settled(self, history: History, remarks: Remarks) -> Terms:
        """With the history's season where none is written. If they cannot serve, every series fails."""
        if self.needs_season and history.period < 2:
            remarks.fail(
                True, "tslm has a seasonal term but the series has no season; give period, or drop the term"
            )
            return Terms(())
        members = (
            t if isinstance(t, Trend) or t.period else replace(t, period=history.periods[0])
            for t in self.members
        )
        terms = Terms(tuple(members))
        for term in terms.members:
            if isinstance(term, Fourier) and (fault := term.fault()):
                remarks.fail(True, fault)
        if terms.width > MAX_TERMS:
            remarks.fail(
                True, f"tslm has more terms than the limit of {MAX_TERMS:,}; use fourier for a long season"
            )
        return Terms(()) if remarks.failed.all() else terms

    def names(self) -> tuple[str, ...]:
        return tuple(name for term in self.members for name in term.names())

    def columns(self, history: History, series: Ints, positions: Ints) -> list[Floats]:
        """Each term's columns, with a row for each pair of series and position. Time counts from 1."""
        times, calendar = history.elapsed[series] + positions + 1, history.calendar_index[series] + positions
        return [term.columns(times, calendar) for term in self.members]


def _read_term(node: Node) -> Term:
    if not isinstance(node, Call) or node.name not in ("trend", "season", "fourier"):
        raise CallError(
            "tslm's terms are trend, season, fourier(K) and 1; columns go in the option regressors"
        )
    if node.name == "trend":
        return Trend(
            whole(_settings(node, "degree").get("degree", 1.0), "trend's degree", 1, MAX_TREND_DEGREE)
        )
    if node.name == "season":
        given = _settings(node, "period")
        return Season(whole(given["period"], "season's period", 2, MAX_TERMS) if given else 0)
    given = _settings(node, "k", "period")
    harmonics = whole(given.get("k", 0.0), "fourier's K", 1, MAX_TERMS // 2)
    term = Fourier(
        harmonics, number(given["period"], "fourier's period", 2, MAX_PERIOD) if "period" in given else 0
    )
    if term.period and (fault := term.fault()):
        raise CallError(fault)
    return term


def _settings(call: Call, *names: str) -> dict[str, Node]:
    """A term's settings, given by place or by name."""
    call.allow(arguments=len(names), keywords=names)
    by_place = dict(zip(names, call.arguments, strict=False))
    for name in by_place.keys() & call.keywords.keys():
        raise CallError(f"{call.name}'s {name} is given twice")
    return by_place | call.keywords
