"""The periodogram, and how surprising a line in it is. Frequencies are in cycles per step."""

import math

import numpy as np
from numpy.typing import NDArray

from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel
from duckts.kernels.selection import select_in_place

Complexes = NDArray[np.complex128]

NEIGHBOURS = 16  # independent frequencies on each side of a line that make its background
_ROUNDING = 1e-18  # in the periodogram of a series with variance 1


@kernel
def unit_roots(n: int) -> Complexes:
    """What `periodogram` needs for n steps: half of the roots of unity of an order of 2n or more."""
    size = 4
    while size < n:
        size *= 2
    roots = np.empty(size, np.complex128)
    for k in range(size // 2):
        cos, sin = math.cos(math.pi * k / size), math.sin(math.pi * k / size)
        roots[k], roots[k + size // 2] = complex(cos, -sin), complex(-sin, -cos)
    return roots


@kernel
def periodogram(x: Floats, roots: Complexes, power: Floats) -> None:
    """`power[k]` is at the frequency k / (2 roots.size), up to one half. Gaps count as 0."""
    _real_transform(x, roots, power, True)
    for k in range(power.size):
        power[k] /= x.size


@kernel
def lagged_products(power: Floats, roots: Complexes, products: Floats) -> None:
    """In proportion to the autocovariances, from lag 0."""
    mirrored = np.empty(2 * roots.size)
    for k in range(mirrored.size):
        mirrored[k] = power[min(k, mirrored.size - k)]
    _real_transform(mirrored, roots, products, False)


@kernel
def _real_transform(x: Floats, roots: Complexes, out: Floats, squared: bool) -> None:
    """The squared modulus, or else the real part, of the Fourier transform of `x` padded with zeros."""
    size = roots.size
    z, spare = np.empty(size, np.complex128), np.empty(size, np.complex128)
    for k in range(size):  # neighbours ride together as one complex number
        z[k] = complex(_value(x, 2 * k), _value(x, 2 * k + 1))
    run = 1
    while run < size:
        _butterflies(z, spare, roots, run)
        z, spare, run = spare, z, 2 * run
    for k in range(size + 1):
        a, b = z[k & (size - 1)], z[(size - k) & (size - 1)].conjugate()
        term = 0.5 * (a + b) - 0.5j * (roots[k] if k < size else -1.0 + 0j) * (a - b)
        out[k] = term.real**2 + term.imag**2 if squared else term.real


@inlined
def _value(x: Floats, t: int) -> float:
    return x[t] if t < x.size and not math.isnan(x[t]) else 0.0


@lean_kernel
def _butterflies(source: Complexes, target: Complexes, roots: Complexes, run: int) -> None:
    """One stage of Stockham's transform, which needs no reordering."""
    half = source.size // 2
    for start in range(0, half, run):
        root, first, second, out = (
            roots[2 * start],
            source[start:],
            source[start + half :],
            target[2 * start :],
        )
        for i in range(run):
            out[i], out[i + run] = first[i] + second[i], (first[i] - second[i]) * root


@inlined
def power_at(power: Floats, frequency: float) -> float:
    return power[min(int(2.0 * frequency * (power.size - 1) + 0.5), power.size - 1)]


@lean_kernel
def _background(power: Floats, n: int, frequency: float, scratch: Floats) -> tuple[float, int]:
    """The mean power around a frequency, and how many values went into it.

    The window is even on both sides, so that a spectrum that falls from frequency 0 is never underrated.
    """
    count, total = 0, 0.0
    for step in range(1, min(int(frequency * n - 0.5), NEIGHBOURS) + 1):
        for beside in (frequency - step / n, frequency + step / n):
            if beside < 0.5:
                scratch[count] = power_at(power, beside)
                count += 1
    # Other lines are not background.
    ceiling = 5.0 * select_in_place(scratch[:count], 3 * count // 4) if count >= 12 else math.inf
    for i in range(count):
        total += min(scratch[i], ceiling)
    return total / max(count, 1) + _ROUNDING, count


@inlined
def _surprise(ratio: float, count: float) -> float:
    """Minus the log of the chance that noise stands this many times above a mean of `count` values."""
    return count * math.log1p(ratio / count) if count > 0 else 0.0


@lean_kernel
def prominence(power: Floats, n: int, frequency: float, scratch: Floats) -> float:
    level, count = _background(power, n, frequency, scratch)
    return _surprise(power_at(power, frequency) / level, count)


@lean_kernel
def most_prominent(power: Floats, n: int, scratch: Floats) -> float:
    """The frequency, of two cycles or more, that stands out most."""
    per_cycle = 2.0 * (power.size - 1) / n
    start, best, most = math.ceil(2.0 * per_cycle), power.size - 1, 0.0
    while start < power.size:
        end, peak = min(start + min(start // 2 + 1, int(2 * NEIGHBOURS * per_cycle)), power.size), start
        for k in range(start, end):
            if power[k] > power[peak]:
                peak = k
        height = prominence(power, n, peak / (per_cycle * n), scratch)
        if height > most and power[peak] >= max(power[peak - 1], power[min(peak + 1, power.size - 1)]):
            best, most = peak, height
        start = end
    return best / (per_cycle * n)


@lean_kernel
def evidence(before: Floats, after: Floats, n: int, period: float, harmonics: int, scratch: Floats) -> float:
    """Minus the log of a bound on the chance that noise has so much power at a period's first harmonics.

    The background is taken from `after`, the periodogram once that period is removed.
    """
    left = 1.0 - 2.0 * (harmonics - 1) / n  # the share of the background that removal has spared
    total = terms = strongest = 0.0
    for harmonic in range(1, harmonics + 1):
        frequency = harmonic / period
        level, count = _background(after, n, frequency, scratch)
        weight = 0.5 if frequency > 0.5 - 0.5 / n else 1.0  # there is no sine at one half
        term = _surprise(weight * power_at(before, frequency) * left / level, count * left)
        total, terms, strongest = total + term, terms + weight, max(strongest, term)
    if harmonics == 1:
        return total
    together = total - terms - terms * math.log(total / terms) if total > terms else 0.0  # Chernoff's
    # Neighbouring harmonics share their background, and so their luck.
    together /= 1.0 + min(harmonics, 2 * NEIGHBOURS * period / n) / (left * min(n / 3, 2 * NEIGHBOURS))
    return max(together, strongest - math.log(harmonics))
