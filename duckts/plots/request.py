"""What the caller of `plot` asked for."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from duckts.plots import PlotError


@dataclass(frozen=True)
class Request:
    """Columns are named as the data spells them."""

    time: str | None
    values: list[str]
    keys: list[str] | None
    panels: int
    title: str | None
    label: str | None
    options: Mapping[str, Any]

    def allow(self, names: Collection[str], subject: str) -> None:
        for name in self.options:
            if name not in names:
                others = f"; it takes {', '.join(names)}" if names else ""
                raise PlotError(f"{subject} has no option {name}{others}")
