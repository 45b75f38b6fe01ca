"""Time-series analysis and forecasting as DuckDB SQL functions."""
