"""Generalised least squares under a fitted ARIMA model, which is how gaps and outliers are estimated."""
