-- The options of a grouped call, once checked. error(NULL) is NULL.
coalesce(error({udf}check_options(name, written)), written)
