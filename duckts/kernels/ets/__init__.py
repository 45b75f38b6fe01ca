"""Exponential smoothing: one recursion for every ETS form and for classical Holt-Winters."""
