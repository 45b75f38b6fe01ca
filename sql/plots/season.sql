-- Each value's cycle and its place in it: by the calendar where the season is a year, a week or a day,
-- and otherwise counted from the series' start.
CREATE TEMP TABLE folded AS
WITH steps AS (
    SELECT grid.*, period,
        row_number() OVER (PARTITION BY series ORDER BY time) - 1 AS position,
        try_cast(({moment})::VARCHAR AS TIMESTAMP) AS moment,
        -- The days in a step. DuckDB's month has 30, and five business days take seven.
        CASE WHEN every LIKE '%business day' THEN 1.4 ELSE epoch(try_cast(every AS INTERVAL)) / 86400 END AS days
    FROM grid JOIN summary USING (series)
), units AS (
    SELECT *, CASE
        WHEN moment IS NULL THEN 'step in the season'
        WHEN days = 30 AND period = 12 THEN 'month'
        WHEN days = 90 AND period = 4 THEN 'quarter'
        WHEN days = 7 AND period = 52 THEN 'week of the year'
        WHEN days = 1 AND period = 365 THEN 'day of the year'
        WHEN abs(days * period - 7) < 1e-9 THEN 'day of the week'
        WHEN abs(days * period - 1) < 1e-9 THEN 'hour of the day'
        ELSE 'step in the season'
    END AS unit
    FROM steps
), places AS (
    SELECT series, time, value, note, unit,
        coalesce(error, CASE WHEN period = 1 THEN 'the series has no season; give a period' END) AS error,
        CASE unit
            WHEN 'month' THEN month(moment)
            WHEN 'quarter' THEN quarter(moment)
            WHEN 'week of the year' THEN weekofyear(moment)
            WHEN 'day of the year' THEN dayofyear(moment)
            WHEN 'day of the week' THEN isodow(moment) + CASE WHEN days < 1 THEN epoch(moment::TIME) / 86400 ELSE 0 END
            WHEN 'hour of the day' THEN epoch(moment::TIME) / 3600
            ELSE position % period + 1
        END AS place,
        CASE unit
            WHEN 'step in the season' THEN 'cycle ' || (position // period + 1)
            WHEN 'week of the year' THEN isoyear(moment)::VARCHAR
            WHEN 'day of the week' THEN date_trunc('week', moment)::DATE::VARCHAR
            WHEN 'hour of the day' THEN moment::DATE::VARCHAR
            ELSE year(moment)::VARCHAR
        END AS cycle_name
    FROM units
), starts AS (
    SELECT *, min(time) OVER (PARTITION BY series, cycle_name) AS start FROM places
)
SELECT * EXCLUDE (start),
    dense_rank() OVER (PARTITION BY series ORDER BY start) AS cycle,
    avg(value) OVER (PARTITION BY series, place) AS mean
FROM starts;
