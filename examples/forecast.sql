-- Forecasting the sample table `sales`.

-- A year ahead for every item, with 95% intervals.
SELECT store, item, month, round(forecast) AS forecast, round(lower) AS lower, round(upper) AS upper
FROM ts_forecast('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 12)
ORDER BY store, item, month;

-- The year's total under three models.
PIVOT (
    SELECT item, model, forecast
    FROM ts_forecast('sales', 'month', 'revenue', key := ['store', 'item'], horizon := '1 year',
                     model := ['snaive', 'ets', 'log(arima)'])
) ON model IN ('snaive', 'ets', 'log(arima)') USING round(sum(forecast))
ORDER BY item;

-- What ARIMA chose, and how well it fits.
SELECT item, selected, round(aicc, 1) AS aicc
FROM ts_fit_arima('sales', 'month', 'revenue', key := ['store', 'item'], model := 'log(arima)')
ORDER BY item;

-- One item's history, forecast and 80% band, ready for a chart. The other items are not fitted.
SELECT month, value, forecast, lower, upper
FROM ts_forecast('sales', 'month', 'revenue', key := ['store', 'item'], level := 80, history := true)
WHERE item = 'books'
ORDER BY month;
