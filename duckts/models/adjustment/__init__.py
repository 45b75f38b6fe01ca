"""What X-11 and SEATS do with an ARIMA model, over a batch."""
