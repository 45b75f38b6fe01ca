-- A first look at a table of series. Runs on the sample table `sales`.

-- What is there: extent, step, gaps, and how much trend and season each series has.
SELECT store, item, n, missing, first_time, last_time, every, mean,
       trend_strength, seasonal_strength, nsdiffs, ndiffs, error
FROM ts_summary('sales', 'month', 'revenue', key := ['store', 'item'])
ORDER BY seasonal_strength DESC;

-- Which cycles do the values themselves show?
SELECT store, item, period, strength
FROM ts_periods('sales', 'month', 'revenue', key := ['store', 'item'])
ORDER BY store, item, strength DESC;

CREATE OR REPLACE TEMP TABLE components AS
FROM ts_decompose('sales', 'month', 'revenue', key := ['store', 'item'], type := 'multiplicative', robust := true);

-- The last year's best and worst months, and the growth of the trend over it.
SELECT store, item,
       arg_max(monthname(month), seasonal) AS best_month, max(seasonal) AS best_factor,
       arg_min(monthname(month), seasonal) AS worst_month, min(seasonal) AS worst_factor,
       arg_max(trend, month) / arg_min(trend, month) - 1 AS growth
FROM components
WHERE month >= '2018-12-01'
GROUP BY ALL ORDER BY growth DESC;

-- Months that trend and season do not explain.
SELECT store, item, month, value, expected, score
FROM ts_anomalies('sales', 'month', 'revenue', key := ['store', 'item'])
WHERE anomaly
ORDER BY abs(score) DESC;

-- What memory is left in the changes of the adjusted series? A model can use it.
WITH changes AS (FROM ts_diff('components', 'month', 'adjusted', key := ['store', 'item']))
SELECT store, item, list(lag ORDER BY lag) AS lags_that_matter
FROM ts_acf('changes', 'month', 'diff', key := ['store', 'item'], lags := 12)
WHERE abs(acf) > bound
GROUP BY ALL ORDER BY ALL;
