-- Has anything changed since 2016? Runs on the sample table `sales`.

-- Sales have a trend and a season, so the charts watch a model's one-step errors.
-- The model is fitted on the normal years and frozen, so that it cannot learn what it should flag.
CREATE OR REPLACE TEMP TABLE errors AS
WITH watched AS (
    FROM sales
    JOIN (
        SELECT store, item, frozen
        FROM ts_fit('sales', 'month', 'revenue', key := ['store', 'item'], model := 'ets', until := '2016-12-01')
    ) USING (store, item)
)
FROM ts_residuals('watched', 'month', 'revenue', key := ['store', 'item'], model_column := 'frozen');

-- Single months that were far off.
SELECT store, item, month, value / sigma AS sigmas
FROM ts_shewhart('errors', 'month', 'innovation', key := ['store', 'item'], target := 0, baseline := '2016-12-01')
WHERE alarm AND month > '2016-12-01'
ORDER BY abs(sigmas) DESC;

-- Small shifts that lasted.
SELECT store, item, month, if(upper_sum > -lower_sum, 'above', 'below') AS against_forecast
FROM ts_cusum('errors', 'month', 'innovation', key := ['store', 'item'],
              target := 0, baseline := '2016-12-01', threshold := 4, reset := true)
WHERE alarm AND month > '2016-12-01'
ORDER BY month;

-- Where each series stands now. A signal near 1 or -1 says that its model needs fitting again.
SELECT store, item, arg_max(smoothed, month) AS signal, arg_max(alarm, month) AS biased
FROM ts_tracking_signal('errors', 'month', 'innovation', key := ['store', 'item'])
GROUP BY store, item
ORDER BY abs(signal) DESC;
