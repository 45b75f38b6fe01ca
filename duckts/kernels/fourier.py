"""Sines and cosines that carry a season through a regression."""

import numpy as np

from duckts.kernels.runtime import Floats, Ints


def fourier_terms(times: Ints, harmonics: int, period: float) -> Floats:
    """cos, then sin, of 2π k t / period for k = 1, 2, ..., along a new last axis.

    At k = period / 2 the sine is 0 at every step, and is left out.
    """
    terms = np.empty((*times.shape, 2 * harmonics))
    # Each harmonic is the last one turned once more, which costs less than its own sine and cosine.
    turn = np.exp(2j * np.pi / period * np.fmod(times, period))
    wave = turn.copy()
    for harmonic in range(harmonics):
        terms[..., 2 * harmonic], terms[..., 2 * harmonic + 1] = wave.real, wave.imag
        wave *= turn
    return terms[..., : _term_count(harmonics, period)]


def fourier_names(harmonics: int, period: float) -> tuple[str, ...]:
    """fable's names for the columns of `fourier_terms`: C1_12, S1_12, C2_12, ..."""
    names = [f"{wave}{k}_{round(period)}" for k in range(1, harmonics + 1) for wave in "CS"]
    return tuple(names[: _term_count(harmonics, period)])


def _term_count(harmonics: int, period: float) -> int:
    return 2 * harmonics - (2 * harmonics == period)
