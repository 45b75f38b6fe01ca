avg(abs(nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE)))
