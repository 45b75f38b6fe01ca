"""Moving means, in time that does not depend on the window."""

import math

from duckts.kernels.runtime import Floats, lean_kernel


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
def centred_mean(y: Floats, span: int, smooth: Floats) -> None:
    """The 2×span mean where the span is even. NaN where the window is incomplete."""
    half = min(span // 2, y.size)
    inner = smooth[half:]
    window_means(y, span, inner)
    if span % 2 == 0:
        for i in range(y.size - span):
            inner[i] = 0.5 * inner[i] + 0.5 * inner[i + 1]
    for i in range(half):
        smooth[i] = smooth[y.size - 1 - i] = math.nan
