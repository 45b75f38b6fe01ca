-- One struct where the option is one value, and a list of them where it is a list.
list_transform([{rows}], lambda __ts_rows: struct_extract(
    {{one: __ts_rows[1], many: __ts_rows}}, if(get_type({option})::VARCHAR LIKE '%]', 'many', 'one')
))[1]
