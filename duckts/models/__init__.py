"""Models: fit a batch of series, then give forecasts, residuals and a report."""
