sqrt(avg(pow(nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE), 2)))
