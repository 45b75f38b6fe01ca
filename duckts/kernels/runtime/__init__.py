"""What every kernel stands on: compilation, the batch layout and the loop over series."""

from duckts.kernels.runtime.arrays import Bools, Each, Floats, Ints, Ragged, Texts
from duckts.kernels.runtime.driver import for_each_series, map_series
from duckts.kernels.runtime.jit import inlined, kernel, lean_kernel, reassociating_kernel
from duckts.kernels.runtime.remarks import CallError, Remarks

__all__ = [
    "Bools",
    "CallError",
    "Each",
    "Floats",
    "Ints",
    "Ragged",
    "Remarks",
    "Texts",
    "for_each_series",
    "inlined",
    "kernel",
    "lean_kernel",
    "map_series",
    "reassociating_kernel",
]
