-- A NULL of the type in which the times of t come back.
struct_extract(
    {{stored: cast_to_type(NULL, t), spelled: NULL::DATE}}, {udf}time_form(get_type(t)::VARCHAR, 'time')
)
