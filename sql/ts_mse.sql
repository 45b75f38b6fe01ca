avg(
    nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE)
    * nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE)
)
