-- A row for each series in the report, where `place` 1 most needs a look.
CREATE TEMP TABLE overview AS
WITH benchmarks AS (
    SELECT series, min(mae) AS naive_mae, arg_min(model, (mae, model)) FILTER (mae IS NOT NULL) AS naive_model
    FROM naive_scores GROUP BY series
), alarms AS (
    -- Recent is as far back as the backtest reaches.
    SELECT series, sum(anomaly::INTEGER) AS alarms, min(anomalies.error) AS alarms_error,
        sum((anomaly AND time > cutoff)::INTEGER) FILTER (cutoff IS NOT NULL) AS recent_alarms,
        max(abs(score)) FILTER (anomaly AND time > cutoff) AS recent_score
    FROM anomalies LEFT JOIN (SELECT series, min(cutoff) AS cutoff FROM naive_backtest GROUP BY series) USING (series)
    GROUP BY series
), joined AS (
    SELECT series, texts, summary.n, missing, period, trend_strength, seasonal_strength, summary.error,
        scores.n AS tested, mae, scores.error AS backtest_error, naive_model, alarms.* EXCLUDE (series),
        -- Where both errors are mere rounding, neither method is better.
        CASE WHEN mae IS NOT NULL AND naive_mae IS NOT NULL THEN
            CASE WHEN greatest(mae, naive_mae) <= 1e-9 * greatest(abs(minimum), abs(maximum)) THEN 1
                 WHEN naive_mae = 0 THEN 'inf'::DOUBLE
                 ELSE mae / naive_mae END
        END AS ratio
    FROM keys JOIN summary USING (series) JOIN scores USING (series)
        JOIN benchmarks USING (series) JOIN alarms USING (series)
), ranked AS (
    -- The two reasons to look take turns, since their sizes cannot be compared.
    SELECT *, least(
        CASE WHEN recent_alarms > 0 THEN row_number() OVER (ORDER BY recent_score DESC NULLS LAST, series) END,
        CASE WHEN ratio > 1 THEN row_number() OVER (ORDER BY ratio DESC NULLS LAST, series) END
    ) AS turn
    FROM joined
)
-- A series that failed has nothing to draw, so it takes no place from one that has.
SELECT * EXCLUDE (turn, recent_score),
    row_number() OVER (ORDER BY error IS NOT NULL, turn NULLS LAST, ratio DESC NULLS LAST, series) AS place
FROM ranked;

-- All the series stay, so that those drawn keep the step and the end that they have in the table.
CREATE TEMP TABLE placed AS SELECT place AS series, time, value FROM data JOIN overview USING (series);
