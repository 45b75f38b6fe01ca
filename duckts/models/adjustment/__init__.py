"""What X-11 and SEATS do with an ARIMA model, over a batch."""

AIRLINE = "arima(0,1,1)(0,1,1)"
