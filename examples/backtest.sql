-- Choosing a model for the sample table `sales` by forecasting its past.

-- Each model's scaled error and interval coverage over the last three years, averaged over the items.
SELECT model, round(avg(mase), 3) AS mase, round(avg(coverage), 2) AS coverage, count_if(rank = 1) AS wins
FROM ts_accuracy('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 12, folds := 3,
                 model := ['auto', 'snaive', 'ets', 'log(arima)', 'stl(theta)'])
GROUP BY model
ORDER BY mase;

-- How the error grows with the horizon, from a cutoff in each of 24 months.
SELECT step, round(ts_mape(value, forecast), 2) AS mape
FROM ts_backtest('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 6, folds := 24, stride := 1)
GROUP BY step
ORDER BY step;

-- The months that fell outside their one-step interval.
SELECT item, month, value, round(lower) AS lower, round(upper) AS upper
FROM ts_backtest('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 1, folds := 24)
WHERE value NOT BETWEEN lower AND upper
ORDER BY month, item;
