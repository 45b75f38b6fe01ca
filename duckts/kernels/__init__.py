"""Numerics on arrays. A kernel sees one series and knows nothing of keys, dates or SQL."""
