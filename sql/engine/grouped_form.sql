-- The body of a grouped-form macro: a list of result rows. An expression over list() is an aggregate.
list_transform(
    {udf}{function}(
        list(struct_extract({{stored: "time", spelled: "time"}}, {udf}time_form(get_type("time")::VARCHAR, 'time'))),
        list(_ts_number("value", 'value')), {inputs}, NULL, NULL,
        _ts_options('{function}', to_json({options})::VARCHAR), NULL, _ts_session()
    ),
    lambda __ts_row: CASE
        WHEN __ts_row.error IS NOT NULL AND "strict"::BOOLEAN THEN error('{function}: ' || __ts_row.error)
        ELSE {row}
    END
)
