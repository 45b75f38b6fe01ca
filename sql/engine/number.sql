-- x as a DOUBLE. struct_extract needs its key while binding, so the type is checked then.
struct_extract({{ok: x}}, {udf}check_number(get_type(x)::VARCHAR, subject))::DOUBLE
