-- What the series of one source share, as JSON. __ts_votes has one row for each step.
SELECT to_json({
    step: arg_min([unit, count, digits], [-weight, unit, count, digits]) FILTER (weight > 0),
    last: max(last),
    series: sum(series)
})::VARCHAR
FROM __ts_votes
