"""Moving means, in time that does not depend on the window."""

import math

from duckts.kernels.runtime import Floats, lean_kernel

_SHORT_SPAN = 16  # up to here, adding up every window in vectors is the quickest
_TILE = 1024  # windows at a time, to stay in the nearest cache


@lean_kernel
def window_means(y: Floats, span: int, means: Floats) -> None:
    """`means[i]` is the mean of `y[i:i + span]`, for each window that fits. `means` may be `y`.

    A window is the tail of one block of `span` values and the head of the next. Nothing is ever
    subtracted, so neither a spike nor a gap leaves a trace in the windows after it.
    """
    count, share = y.size - span + 1, 1.0 / span
    for start in range(0, count, span):
        block, out = y[start:], means[start:]
        windows = min(span, count - start)
        tail = 0.0
        for i in range(span - 1, -1, -1):
            tail += block[i] * share
            if i < windows:
                out[i] = tail
        head = 0.0
        for i in range(1, windows):
            head += block[span + i - 1] * share
            out[i] += head


@lean_kernel
def _add_up_windows(y: Floats, span: int, means: Floats) -> None:
    count, share = y.size - span + 1, 1.0 / span
    for i in range(count):
        means[i] = 0.0
    for first in range(0, span - 3, 4):
        four = y[first:]
        for i in range(count):
            means[i] += four[i] * share + four[i + 1] * share + four[i + 2] * share + four[i + 3] * share
    for first in range(span - span % 4, span):
        one = y[first:]
        for i in range(count):
            means[i] += one[i] * share


@lean_kernel
def moving_mean(y: Floats, span: int, before: int, paired: bool, smooth: Floats) -> None:
    """Over windows that start `before` steps back. A `paired` one is averaged with the next."""
    if span <= _SHORT_SPAN:
        for start in range(0, y.size - span + 1, _TILE):
            _add_up_windows(y[start : start + _TILE + span - 1], span, smooth[before + start :])
    else:
        window_means(y, span, smooth[before:])
    finish_windows(span, before, paired, smooth)


@lean_kernel
def centred_mean(y: Floats, span: int, smooth: Floats) -> None:
    """The 2×span mean where the span is even. NaN where the window is incomplete."""
    moving_mean(y, span, span // 2, span % 2 == 0, smooth)


@lean_kernel
def hanning(y: Floats, before: int, smooth: Floats) -> None:
    """The weights ¼, ½, ¼, which are those of the 2×2 mean."""
    moving_mean(y, 2, before, True, smooth)


@lean_kernel
def finish_windows(span: int, before: int, paired: bool, smooth: Floats) -> None:
    """Given each window's figure from `smooth[before]` on: average the pairs, and blank both ends."""
    inner, count = smooth[before:], max(smooth.size - span + 1 - paired, 0)
    if paired:
        for i in range(count):
            inner[i] = 0.5 * inner[i] + 0.5 * inner[i + 1]
    for t in range(min(before, smooth.size)):
        smooth[t] = math.nan
    for t in range(before + count, smooth.size):
        smooth[t] = math.nan
