SELECT DISTINCT store, item, error FROM {{ ref('forecasts') }} WHERE error IS NOT NULL
