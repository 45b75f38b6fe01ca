{{ config(materialized='table') }}

WITH history AS (FROM {{ ref('sales') }})

SELECT store, item, month, forecast, lower, upper, error
FROM ts_forecast('history', 'month', 'revenue', key := ['store', 'item'], horizon := 12)
