-- History, forecast and band in one flat result, for a BI tool to draw.
--   duckts sample -o sales.csv
--   duckts sql -d shop.duckdb "CREATE TABLE sales AS FROM 'sales.csv'"
--   duckts sql -d shop.duckdb examples/dashboard.sql

CREATE OR REPLACE VIEW outlook AS
SELECT store, item, month, value AS actual, forecast, lower, upper, error
FROM ts_forecast('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 12, history := true);

-- A filter on the keys runs before the forecast, so only this series is fitted.
-- A filter on the time runs after it, so the fit still sees the whole history.
FROM outlook
WHERE store = 'leisure' AND item = 'books' AND month >= '2018-01-01'
ORDER BY month;
