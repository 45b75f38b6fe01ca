-- What the UDFs need to know of the connection and the running query.
to_json({{
    zone: current_setting('TimeZone'), threads: current_setting('threads'), query: current_query_id(),
    -- No limit shows in PiB, which DuckDB cannot read back.
    memory: parse_formatted_bytes(replace(current_setting('memory_limit'), 'PiB', 'TiB'))
}})::VARCHAR
