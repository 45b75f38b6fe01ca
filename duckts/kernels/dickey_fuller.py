"""The Dickey-Fuller distribution, by response surfaces as in MacKinnon (1996)."""

import numpy as np

from duckts.kernels.runtime import Floats

FEWEST_ROWS = 8  # the smallest regression that was simulated
PROBITS = np.arange(-3.5, 3.6, 0.5)

# By count of deterministic terms, then by probit: the quantile's coefficients on 1, 1/n, 1/n² and 1/n³.
# benchmarks/dickey_fuller.py prints them.
_SURFACES = (
    (
        (-3.6885, -8.693, -39.63, 117.3),
        (-3.2048, -5.995, 1.36, -41.3),
        (-2.7238, -3.181, 2.02, -9.1),
        (-2.2626, -1.196, 1.00, 1.9),
        (-1.8110, 0.014, -0.43, 7.2),
        (-1.3706, 0.460, 1.40, -5.7),
        (-0.9427, 0.581, 1.73, -8.8),
        (-0.4998, 0.674, 0.43, 1.2),
        (0.0274, 0.751, -0.07, 4.2),
        (0.5781, 0.859, -1.66, 16.3),
        (1.1268, 1.090, 1.10, 7.9),
        (1.6643, 2.120, -0.56, 33.5),
        (2.1970, 3.599, 5.93, 44.0),
        (2.7211, 6.395, 13.41, 75.2),
        (3.2604, 8.894, 41.95, 134.7),
    ),
    (
        (-4.4915, -12.663, -151.51, -318.8),
        (-4.0023, -12.615, -19.20, -461.8),
        (-3.5706, -8.199, -9.28, -216.8),
        (-3.1518, -4.773, -5.85, -78.7),
        (-2.7424, -2.256, -5.36, -9.6),
        (-2.3413, -0.739, -1.82, 0.1),
        (-1.9526, 0.327, -2.39, 13.9),
        (-1.5670, 0.851, -1.07, 7.0),
        (-1.1652, 1.076, 1.28, -1.2),
        (-0.7150, 1.554, 0.78, 1.8),
        (-0.2234, 1.869, 0.15, 7.3),
        (0.2764, 2.254, 0.66, 16.6),
        (0.7802, 2.913, 3.28, 31.7),
        (1.2833, 3.821, 10.17, 80.9),
        (1.7733, 6.542, 5.40, 246.5),
    ),
    (
        (-4.8739, -36.032, 332.97, -4307.1),
        (-4.4835, -22.153, 131.99, -1937.1),
        (-4.0889, -12.803, 32.31, -732.5),
        (-3.6907, -7.054, -1.16, -233.8),
        (-3.2939, -3.902, 1.01, -95.7),
        (-2.9105, -1.612, 2.60, -40.7),
        (-2.5397, -0.002, 0.80, -0.8),
        (-2.1797, 0.843, 3.60, -8.7),
        (-1.8279, 1.539, 1.45, 2.3),
        (-1.4664, 2.037, 1.00, 23.7),
        (-1.0653, 2.700, 3.55, 12.1),
        (-0.6228, 3.225, 3.86, 20.5),
        (-0.1644, 4.057, -1.98, 81.6),
        (0.2994, 5.020, -3.99, 165.7),
        (0.7557, 8.225, -42.38, 546.3),
    ),
)


def dickey_fuller_p_values(statistics: Floats, rows: Floats, seen: Floats, terms: int) -> Floats:
    """`seen` is the share of the walk that the regression's own shocks make.

    The rest is independent of them, which by Hansen (1995) makes the statistic
    √seen × Dickey-Fuller + √(1 - seen) × normal. Both are near enough normal for their quantiles'
    distances from the median to add in squares.
    """
    from scipy.special import ndtr

    quantiles = np.polynomial.polynomial.polyval(1 / rows, np.transpose(_SURFACES[terms]))
    median, probits = quantiles[len(PROBITS) // 2], PROBITS[:, None]
    distances = np.sqrt(seen * (quantiles - median) ** 2 + (1 - seen) * probits**2)
    quantiles = np.sqrt(seen) * median + np.sign(probits) * distances
    # The probit is nearly linear in the statistic, so it is interpolated, and extended past the ends.
    above = np.clip((quantiles < statistics).sum(axis=0), 1, len(PROBITS) - 1)
    low, high = np.take_along_axis(quantiles, np.stack([above - 1, above]), axis=0)
    share = (statistics - low) / (high - low)
    return ndtr(PROBITS[above - 1] + share * (PROBITS[above] - PROBITS[above - 1]))
