"""`auto`, the default model: each series gets the recipe for its kind. docs/auto.md gives the method."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from duckts.kernels.runtime import Ints, Remarks
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.auto.endings import note_abrupt_endings
from duckts.models.auto.kinds import Kind, Sign, classify, explain, is_launched_late, is_sparse, signs
from duckts.models.auto.recipes import recipe
from duckts.models.blend import Blend
from duckts.models.contract import Estimates, Fit, History, Model
from duckts.models.despike import Despike, without_spikes
from duckts.models.nonnegative import Nonnegative
from duckts.models.notation import Call
from duckts.models.registry import read_model
from duckts.models.regress import Regress
from duckts.models.routing import Routed
from duckts.models.since_launch import SinceLaunch
from duckts.models.skip_outages import SkipOutages, without_outages
from duckts.models.unseen import note_unseen_seasons


def build(call: Call) -> Model:
    call.allow()
    return Auto()


class _Chooser(Model):
    family = "auto"

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        raise ValueError("a frozen fit names what auto chose, never auto")


class Auto(_Chooser):
    @property
    def takes_regressors(self) -> bool:
        return True

    def fit(self, history: History) -> Fit:
        floored = signs(history) != Sign.ANY
        cleaned, routes = without_outages(history), []
        interrupted = floored & (cleaned.y.observed() < history.y.observed())
        late = floored & is_launched_late(cleaned)
        for series in groups_of(floored, interrupted, late):
            model: Model = Regress(_ByKind()) if history.regressor_names else _ByKind()
            model = SinceLaunch(model) if late[series[0]] else model
            model = SkipOutages(model) if interrupted[series[0]] else model
            model = Nonnegative(model) if floored[series[0]] else model
            routes.append((series, model.fit(history.take(series))))
        return _joined(history, routes)


class _ByKind(_Chooser):
    def fit(self, history: History) -> Fit:
        sign = signs(history)
        kinds, spiky = np.full(len(history), Kind.SPARSE), np.zeros(len(history), bool)
        if len(dense := np.flatnonzero(~is_sparse(history))):
            cleaned, spikes = without_spikes(history.take(dense))
            kinds[dense], spiky[dense] = classify(cleaned), spikes > 0
        # A peak that has had no chance to recur may be the season.
        spiky &= ~np.isin(kinds, (Kind.ONE_SEASON, Kind.ONE_CLEAR_SEASON))
        has_season = (history.y.lengths >= 2 * history.period) & (history.period > 1)
        routes = []
        for series in groups_of(kinds, sign, spiky, has_season):
            first = series[0]
            model = _model(Kind(kinds[first]), Sign(sign[first]), history.periods, bool(has_season[first]))
            routes.append((series, (Despike(model) if spiky[first] else model).fit(history.take(series))))
        fit = _joined(history, routes)
        explain(history, kinds, fit.remarks)
        note_abrupt_endings(history.y, history.period, kinds != Kind.SPARSE, fit.remarks)
        note_unseen_seasons(history.y, history.period, kinds == Kind.SEASONAL, fit.remarks)
        return fit


@functools.lru_cache(maxsize=256)
def _model(kind: Kind, sign: Sign, periods: tuple[float, ...], has_season: bool) -> Model:
    model = read_model(recipe(kind, sign, periods, has_season))
    return replace(model, quiet=True) if isinstance(model, Blend) else model


def _joined(history: History, routes: Sequence[tuple[Ints, Fit]]) -> Fit:
    return routes[0][1] if len(routes) == 1 else Routed(history, routes, Remarks(len(history)))
