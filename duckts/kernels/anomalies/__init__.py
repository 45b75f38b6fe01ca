"""Anomalies: each value against what a trend and seasons fitted without it would expect."""
