"""What a step counts. Kernels take these as plain integers."""

NO_UNIT = 0
TICK = 1  # elapsed time in the column's own resolution, or a counter's 1
DAY = 2
BUSINESS_DAY = 3
MONTH = 4

NANOSECONDS_PER_DAY = 86_400 * 10**9
DAYS_IN_UNIT = (0.0, 0.0, 1.0, 7 / 5, 365.25 / 12)
