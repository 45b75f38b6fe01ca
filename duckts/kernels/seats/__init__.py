"""SEATS: an ARIMA model is split into a model for each component, which is then extracted from the series."""
