{{ config(materialized='view') }}

SELECT store, item, ts_summary(month, revenue).seasonal_strength AS seasonal_strength
FROM {{ ref('sales') }}
GROUP BY store, item
