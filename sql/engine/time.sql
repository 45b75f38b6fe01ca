-- The count of ticks n as a time of t's type. DuckDB keeps only the branch that applies.
CASE get_type(t)::VARCHAR
    WHEN 'DATE' THEN cast_to_type(make_date(n::INTEGER), t)
    WHEN 'TIMESTAMP' THEN cast_to_type(make_timestamp(n), t)
    WHEN 'TIMESTAMP WITH TIME ZONE' THEN cast_to_type(make_timestamptz(n), t)
    WHEN 'TIMESTAMP_S' THEN cast_to_type(make_timestamp_ms(n * 1000), t)
    WHEN 'TIMESTAMP_MS' THEN cast_to_type(make_timestamp_ms(n), t)
    WHEN 'TIMESTAMP_NS' THEN cast_to_type(make_timestamp_ns(n), t)
    WHEN 'TIMESTAMPTZ_NS' THEN cast_to_type(make_timestamp_ns(n)::VARCHAR || '+00', t)
    ELSE cast_to_type(n, t)
END
