"""Exact maximum likelihood for regression with seasonal ARIMA errors.

Each of a model's four polynomials is given by its reflection coefficients (partial autocorrelations,
negated), which makes the stationary and invertible region a box. Variances are in units of sigma².
"""
