"""Reading and writing `ets(M,Ad,M)`, `ses` and `holt`."""

from __future__ import annotations

import itertools
import math

from duckts.kernels.ets.forms import (
    COMPOUND,
    DAMPED,
    NEEDS,
    PROPORTIONAL,
    RELATIVE,
    SEASONAL,
    TREND,
    WEIGHTS,
)
from duckts.kernels.limits import MAX_PERIOD
from duckts.kernels.runtime import CallError
from duckts.models.ets.fit import Weights
from duckts.models.notation import Call, Node, Sum, flag, number, spell, whole, word

_LETTERS = {
    "error": {"A": 0, "M": RELATIVE},
    "trend": {
        "N": 0,
        "A": TREND,
        "Ad": TREND | DAMPED,
        "M": TREND | COMPOUND,
        "Md": TREND | COMPOUND | DAMPED,
    },
    "season": {"N": 0, "A": SEASONAL, "M": SEASONAL | PROPORTIONAL},
}
_PLACE_OF_WEIGHT = {"beta": "a trend", "gamma": "a season", "phi": "a damped trend"}


def read_forms(call: Call) -> tuple[int, ...]:
    """The forms that the call allows: the simplest first, and those with one kind of season together."""
    if call.name == "ses":
        call.allow(keywords=("alpha",))
        return (0,)
    if call.name == "holt":
        call.allow(keywords=("alpha", "beta", "phi", "damped"))
        damped = (
            flag(call.keywords["damped"], "damped") if "damped" in call.keywords else "phi" in call.keywords
        )
        forms = [TREND | DAMPED * damped]
    else:
        call.allow(3, WEIGHTS, ("period",))
        if len(call.arguments) not in (0, 3):
            raise CallError("ets takes an error, a trend and a season, as in ets(M,Ad,M); Z chooses one")
        errors, trends, seasons = map(_read_place, _LETTERS, call.arguments or [Call("z")] * 3)
        forms = [sum(parts) for parts in itertools.product(seasons, trends, errors)]
        # An additive error beside a multiplicative part is unstable, so it has to be asked for.
        forms = [f for f in forms if f & RELATIVE or not f & (COMPOUND | PROPORTIONAL)] or forms
    for name, needed in zip(WEIGHTS, NEEDS, strict=False):
        if name in call.keywords and not (forms := [form for form in forms if form & needed == needed]):
            raise CallError(f"{name} needs {_PLACE_OF_WEIGHT[name]}")
    return tuple(forms)


def _read_place(place: str, node: Node) -> list[int]:
    letters = _LETTERS[place]
    terms = node.terms if isinstance(node, Sum) else (node,)
    named = {word(term, f"the {place} of ets", (*letters, "Z")) for term in terms}
    return [f for letter, f in letters.items() if letter in named or ("Z" in named and not f & COMPOUND)]


def read_weights(keywords: dict[str, Node]) -> Weights:
    alpha, beta, gamma, phi = (
        number(keywords[name], name, 0, 1) if name in keywords else math.nan for name in WEIGHTS
    )
    return alpha, beta, gamma, phi


def read_period(call: Call) -> int | None:
    return None if call.period is None else whole(call.period, f"the period of {call.name}", 1, MAX_PERIOD)


def spell_form(form: int) -> str:
    """Such as 'M,Ad,M'."""
    return ",".join(
        max((f, letter) for letter, f in letters.items() if form & f == f)[1] for letters in _LETTERS.values()
    )


def spell_weights(given: Weights) -> list[str]:
    return [f"{name} = {spell(value)}" for name, value in zip(WEIGHTS, given, strict=True) if value >= 0]
