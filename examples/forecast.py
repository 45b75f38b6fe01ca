"""Forecasts a year of US retail sales for six kinds of business."""

import duckts

con = duckts.connect()
con.register("sales", duckts.sample())
forecasts = con.sql("FROM ts_forecast('sales', 'month', 'revenue', key := ['store', 'item'], horizon := 12)")
shown = "store, item, month, round(forecast) AS forecast, round(lower) AS lower, round(upper) AS upper"
forecasts.select(shown).order("store, item, month").show(max_rows=72)
