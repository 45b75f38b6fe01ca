"""Moving medians, in time that grows as the logarithm of the window."""

import math

import numpy as np

from duckts.kernels.moving_mean import finish_windows
from duckts.kernels.runtime import Floats, Ints, Ragged, for_each_series, inlined, kernel, lean_kernel

_SHORT_SPAN = 128  # up to here, one sorted window is the quickest
_NEXT, _PREVIOUS, _RANK = 0, 1, 2


def moving_medians(values: Ragged, span: int, before: int, paired: bool) -> Floats:
    """Windows are placed as `moving_mean` places them. NaN where one is incomplete."""
    flat, smooth = values.flat, values.blank()
    # The batch is taken as one long series. The windows that straddle two are blanked afterwards.
    if span <= values.lengths.max():
        gaps = np.isnan(flat)
        solid = np.where(gaps, 0.0, flat) if gaps.any() else flat
        medians = smooth.flat[before : before + len(flat) - span + 1]
        if span <= _SHORT_SPAN:
            _slide_sorted_window(solid, span, medians)
        else:
            blocks = np.concatenate([solid, np.zeros(-len(flat) % span)]).reshape(-1, span)
            _merge_sorted_blocks(blocks, blocks.argsort(axis=1), medians)
        if solid is not flat:
            _blank_windows_with_gaps(flat, span, medians)
    for_each_series(finish_windows, span, before, paired, smooth)
    return smooth.flat


@kernel
def _slide_sorted_window(y: Floats, span: int, medians: Floats) -> None:
    """One sweep drops the oldest value and inserts the newest, with no branch to mispredict."""
    size = span if span < 8 else -(-span // 32) * 32  # whole vectors cost less than a remainder
    window = np.full(size + 1, math.inf)
    for t in range(y.size):
        old, new, lower = y[t - span] if t >= span else math.inf, y[t], -math.inf
        for i in range(size):
            here, above = window[i], window[i + 1]
            kept = here if here < old else above
            capped = kept if kept < new else new
            window[i] = lower if lower > capped else capped
            lower = kept
        if t >= span - 1:
            medians[t - span + 1] = _middle(window[(span - 1) // 2], window[span // 2])


@inlined
def _middle(lower: float, upper: float) -> float:
    return 0.5 * lower + 0.5 * upper


@kernel
def _merge_sorted_blocks(blocks: Floats, orders: Ints, medians: Floats) -> None:
    """After Suomela (2014): a window is what is left of one sorted block and what has come of the next.

    Each block is a linked list over its ranks, from 1, with an infinity at each end. A cursor in each
    marks the first value that is not among the window's smaller ones.
    """
    span = blocks.shape[1]
    old, new = np.empty((3, span + 2), np.int64), np.empty((3, span + 2), np.int64)
    old_values, new_values = np.empty(span + 2), np.empty(span + 2)
    _link(blocks[0], orders[0], new, new_values)
    smaller = (span - 1) // 2
    b = 1 + smaller
    medians[0] = _middle(new_values[b], new_values[1 + span // 2])
    for block in range(1, len(blocks)):
        old, new, old_values, new_values = new, old, new_values, old_values
        _link(blocks[block], orders[block], new, new_values)
        for i in range(span - 1, -1, -1):  # each link remembers its place, so these can be undone in order
            _unlink(new, new[_RANK, i])
        a, b, first = b, span + 1, (block - 1) * span + 1
        for i in range(min(span, medians.size - first)):
            leaving, coming = old[_RANK, i], new[_RANK, i]
            _unlink(old, leaving)
            new[_NEXT, new[_PREVIOUS, coming]] = new[_PREVIOUS, new[_NEXT, coming]] = coming
            excess = -(leaving < a)
            a = old[_NEXT, a] if a == leaving else a
            if coming < b:
                if new_values[coming] < old_values[a]:
                    excess += 1
                else:
                    b = coming
            if excess > 0:
                if old_values[old[_PREVIOUS, a]] > new_values[new[_PREVIOUS, b]]:
                    a = old[_PREVIOUS, a]
                else:
                    b = new[_PREVIOUS, b]
            elif excess < 0:
                if old_values[a] <= new_values[b]:
                    a = old[_NEXT, a]
                else:
                    b = new[_NEXT, b]
            median = min(old_values[a], new_values[b])
            if span % 2 == 0:
                if old_values[a] <= new_values[b]:
                    median = _middle(median, min(old_values[old[_NEXT, a]], new_values[b]))
                else:
                    median = _middle(median, min(old_values[a], new_values[new[_NEXT, b]]))
            medians[first + i] = median


@lean_kernel
def _link(block: Floats, order: Ints, links: Ints, values: Floats) -> None:
    values[0], values[block.size + 1] = -math.inf, math.inf
    for rank in range(block.size + 2):
        links[_NEXT, rank], links[_PREVIOUS, rank] = rank + 1, rank - 1
    for rank in range(block.size):
        values[rank + 1], links[_RANK, order[rank]] = block[order[rank]], rank + 1


@inlined
def _unlink(links: Ints, rank: int) -> None:
    following, preceding = links[_NEXT, rank], links[_PREVIOUS, rank]
    links[_NEXT, preceding], links[_PREVIOUS, following] = following, preceding


@lean_kernel
def _blank_windows_with_gaps(y: Floats, span: int, medians: Floats) -> None:
    next_gap = y.size + span
    for t in range(y.size - 1, -1, -1):
        next_gap = t if math.isnan(y[t]) else next_gap
        if t < medians.size and next_gap < t + span:
            medians[t] = math.nan
