CASE WHEN NOT bool_or(actual::DOUBLE = 0 AND nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE) <> 0) THEN
    100 * avg(abs(nullif(actual::DOUBLE - forecast::DOUBLE, 'NaN'::DOUBLE) / if(actual::DOUBLE = 0, 1, actual::DOUBLE)))
END
