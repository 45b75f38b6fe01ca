"""Simulate the Dickey-Fuller distribution and print the surfaces of duckts/kernels/dickey_fuller.py.

python -m benchmarks.dickey_fuller
"""

import numba
import numpy as np
from scipy.special import ndtr

from duckts.kernels.dickey_fuller import FEWEST_ROWS, PROBITS

SIZES = np.array([FEWEST_ROWS, 9, 10, 12, 15, 20, 30, 50, 100, 400])
WALKS = 2_000_000


@numba.njit
def statistics(random, size, walks):
    """The t ratios of random walks, a row for each count of deterministic terms."""
    ratios = np.empty((3, walks))
    middle, time_squares = (size - 1) / 2, size * (size * size - 1) / 12
    for walk in range(walks):
        y = yy = ye = ee = y_sum = y_time = e_time = 0.0
        for t in range(size):
            e = random.standard_normal()
            yy, ye, ee = yy + y * y, ye + y * e, ee + e * e
            y_sum, y_time, e_time = y_sum + y, y_time + y * (t - middle), e_time + e * (t - middle)
            y += e
        projections = ((0.0, 0.0, 1.0), (y_sum, y, float(size)), (y_time, e_time, time_squares))
        for terms, (of_y, of_e, squares) in enumerate(projections):
            yy, ye, ee = yy - of_y**2 / squares, ye - of_y * of_e / squares, ee - of_e**2 / squares
            ratios[terms, walk] = ye / np.sqrt((ee * yy - ye * ye) / (size - terms - 1))
    return ratios


def main():
    random = np.random.default_rng(1979)
    quantiles = np.array([np.quantile(statistics(random, n, WALKS), ndtr(PROBITS), axis=1) for n in SIZES])
    powers = SIZES[:, None] ** -np.arange(4.0)
    for terms in range(3):
        print("    (")
        for surface in np.linalg.lstsq(powers, quantiles[:, :, terms])[0].T:
            print("        ({:.4f}, {:.3f}, {:.2f}, {:.1f}),".format(*surface))
        print("    ),")


if __name__ == "__main__":
    main()
