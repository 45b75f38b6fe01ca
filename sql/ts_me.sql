avg(nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE))
