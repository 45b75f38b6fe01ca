"""`holt_winters`: the classical recursion, started from the first cycles, as in R's HoltWinters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels.ets.estimation import estimate_from_states
from duckts.kernels.ets.forms import CLASSICAL, LEVEL, PROPORTIONAL, SEASONAL, TREND
from duckts.kernels.ets.starts import classical_states
from duckts.kernels.runtime import CallError, Each, Remarks, for_each_series
from duckts.models.contract import Estimates, Fit, History, Model
from duckts.models.ets.fit import (
    SmoothingFit,
    Weights,
    blank_parameters,
    count_parameters,
    require_positive,
    restore_fit,
    workspace_for,
)
from duckts.models.ets.notation import read_period, read_weights, spell_weights
from duckts.models.notation import Call, word
from duckts.models.unseen import note_unseen_seasons

_PART_OF_WEIGHT = {"beta": TREND, "gamma": SEASONAL}


def build(call: Call) -> Model:
    call.allow(1, ("alpha", "beta", "gamma"), ("period",))
    form, keywords = CLASSICAL | TREND | SEASONAL, dict(call.keywords)
    for name, part in _PART_OF_WEIGHT.items():
        if keywords.get(name) == Call("false"):
            form &= ~part
            del keywords[name]
    kinds = ("additive", "multiplicative")
    if call.arguments and word(call.arguments[0], "the season of holt_winters", kinds) == "multiplicative":
        if not form & SEASONAL:
            raise CallError("holt_winters(multiplicative) needs a season, which gamma = false leaves out")
        form |= PROPORTIONAL
    return HoltWinters(form, read_weights(keywords), read_period(call))


@dataclass(frozen=True)
class HoltWinters(Model):
    form: int
    given: Weights
    period: int | None
    family = "holt_winters"

    @property
    def needs_season(self) -> bool:
        return bool(self.form & SEASONAL)

    def spell(self, form: int) -> str:
        season = ["multiplicative" if form & PROPORTIONAL else "additive"] if form & SEASONAL else []
        absent = [f"{name} = false" for name, part in _PART_OF_WEIGHT.items() if not form & part]
        bracket = f"[{self.period}]" if self.period and season else ""
        return f"holt_winters({', '.join([*season, *spell_weights(self.given), *absent])}){bracket}"

    def fit(self, history: History) -> Fit:
        y, period, remarks = history.y, self._period(history), Remarks(len(history))
        if self.needs_season and period == 1:
            alpha, beta, _, phi = self.given
            plain = HoltWinters(self.form & ~(SEASONAL | PROPORTIONAL), (alpha, beta, np.nan, phi), None)
            fit = plain.fit(history)
            fit.remarks.note(True, "the series has no season, so holt_winters has none")
            return fit
        skipped = 2 if period == 1 and self.form & TREND else period  # values before the first forecast
        observed = y.observed()
        forms, skips = np.full(len(y), self.form), np.full(len(y), skipped)
        estimated = int(count_parameters(np.array([self.form]), np.zeros(1, np.int64), self.given)[0])
        needed = max(2 * period, skipped + estimated + 1)
        remedy = "holt_winters(gamma = false), which has no season" if period > 1 else "naive"
        remarks.fail(
            observed < needed,
            lambda i: f"holt_winters needs {needed} values but the series has {observed[i]}; use {remedy}",
        )
        if self.form & PROPORTIONAL:
            require_positive(history, remarks)
        sound = np.flatnonzero(~remarks.failed)
        values, found = y.take(sound), blank_parameters(np.full(len(sound), period))
        for_each_series(classical_states, values, self.form, found)
        given = Each(np.tile(self.given, (len(sound), 1)))
        for_each_series(
            estimate_from_states,
            values,
            Each(forms[sound]),
            Each(skips[sound]),
            LEVEL,
            given,
            workspace_for(found),
            found,
        )
        initial = blank_parameters(np.where(remarks.failed, 1, period))
        initial.flat[initial.locate(sound, 0, found.lengths).flat] = found.flat
        heads = y.windows(
            np.arange(len(y)), 0, np.minimum(y.lengths, max(2 * period * (period > 1), skipped))
        )
        remarks.note(heads.observed() < heads.lengths, "gaps were interpolated for the initial states")
        note_unseen_seasons(y, period, True, remarks)
        return SmoothingFit(
            history, remarks, self.spell, self.given, forms, initial, np.zeros_like(forms), skips
        )

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return restore_fit(history, estimates, self.spell, self.given, self.form, self._period(history))

    def _period(self, history: History) -> int:
        return (self.period or history.period) if self.needs_season else 1
