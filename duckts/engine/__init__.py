"""Turns declarations into macros and Arrow UDFs, and runs them."""
