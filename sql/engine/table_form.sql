-- The query behind a table-form call. The planner fills in the braces.
-- The groups are materialised: the survey and the function both read them, and the source is scanned once.
WITH __ts_groups AS MATERIALIZED (
    SELECT {keys}
        any_value(_ts_time_like(COLUMNS([{time_name}]))),
        -- Unsorted: ORDER BY here costs several times what sorting only the disordered series does.
        list({time}) AS __ts_times,
        list({value}::DOUBLE) AS __ts_values,
        {inputs} AS __ts_inputs,
        {texts} AS __ts_texts,
        CASE WHEN get_type(min(error))::VARCHAR = 'VARCHAR' THEN min(error)::VARCHAR END AS __ts_upstream
    FROM (
        -- struct_extract needs its key while binding, so the columns are checked then.
        FROM query_table({source}) AS __ts_source
        WHERE struct_extract({{ok: true}}, {udf}check_source(get_type(__ts_source)::VARCHAR, {wanted}))
        -- Adds the column `error` where the source has none.
        UNION ALL BY NAME SELECT NULL AS error WHERE false
    )
    GROUP BY {grouping}
), __ts_votes AS (
    SELECT vote.unit, vote.count, vote.digits,
        sum(vote.weight)::BIGINT AS weight, max(vote.last) AS last, count(*) AS series
    FROM (SELECT {udf}survey({surveyed_times}, {surveyed_values}, _ts_session()) AS vote FROM __ts_groups)
    GROUP BY ALL
), __ts_shared AS ({shared}), __ts_results AS (
    SELECT {keys} {columns}
    FROM (
        SELECT {keys} {time}, unnest({udf}{function}(
            __ts_times, __ts_values, __ts_inputs, __ts_texts, __ts_upstream,
            {options}, (FROM __ts_shared), _ts_session()
        )) AS __ts_row
        FROM __ts_groups
    )
    {strictness}
)
FROM {output}
