"""The X-11 method of seasonal adjustment, with the conventions of X-13ARIMA-SEATS."""
