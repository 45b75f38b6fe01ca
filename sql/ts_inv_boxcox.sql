CASE
    WHEN isnan(x::DOUBLE * power::DOUBLE) THEN NULL
    -- Near power 0, adding 1 would round the product away; this is the series of ln(1 + u) / u.
    WHEN abs(x::DOUBLE * power::DOUBLE) < 1e-5
        THEN exp(x::DOUBLE * (1 - x::DOUBLE * power::DOUBLE / 2 + pow(x::DOUBLE * power::DOUBLE, 2) / 3))
    WHEN power::DOUBLE > 0 OR x::DOUBLE * power::DOUBLE > -1
        THEN sign(x::DOUBLE * power::DOUBLE + 1) * pow(abs(x::DOUBLE * power::DOUBLE + 1), 1 / power::DOUBLE)
END
