"""What a call says about time, and what the series of one source share."""

from __future__ import annotations

from dataclasses import dataclass, field

from duckts.series.steps import Duration, Step


@dataclass(frozen=True)
class Shared:
    """The source's commonest step, how its integers read, and when its last value was."""

    step: Step = field(default_factory=Step)
    digits: int | None = None
    last: int | None = None  # as the column stores it


@dataclass(frozen=True)
class Settings:
    every: Duration | None = None
    aggregate: str | None = None
    period: tuple[float, ...] | None = None
    fill: float | None = None
    until: str | int | None = None
    shared: Shared = field(default_factory=Shared)
    keeps_edges: bool = False
    input_names: tuple[str, ...] = ()
    inputs_are_series: bool = False  # filled and aggregated as the value is; regressors are averaged
