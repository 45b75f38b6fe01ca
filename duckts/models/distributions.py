"""Forecasts are distributions. Every array here is (series, step)."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from statistics import NormalDist

from duckts.kernels.runtime import Floats


class Distribution(ABC):
    @abstractmethod
    def mean(self) -> Floats: ...

    @abstractmethod
    def std_dev(self) -> Floats: ...

    @abstractmethod
    def quantile(self, probability: float) -> Floats: ...


@dataclass(frozen=True)
class Normal(Distribution):
    location: Floats
    scale: Floats  # NaN where the series is too short to show a spread

    def mean(self) -> Floats:
        return self.location

    def std_dev(self) -> Floats:
        return self.scale

    def quantile(self, probability: float) -> Floats:
        if probability == 0.5:  # known even where the scale is not
            return self.location
        return self.location + NormalDist().inv_cdf(probability) * self.scale
