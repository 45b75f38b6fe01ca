-- What the UDFs need to know of the connection and the running query.
to_json({{
    zone: current_setting('TimeZone'), threads: current_setting('threads'), query: current_query_id(),
    memory: parse_formatted_bytes(current_setting('memory_limit'))
}})::VARCHAR
