200 * avg(
    abs(nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE))
    / coalesce(nullif(abs(actual::DOUBLE) + abs(forecast::DOUBLE), 0), 1)
)
