-- Numbers a source's series in the order of their keys, where store 10 follows store 9 even as text.
CREATE TEMP TABLE keys AS
SELECT row_number() OVER (ORDER BY {order}) AS series, [{texts}]::VARCHAR[] AS texts, *
FROM (SELECT DISTINCT {renamed} FROM {source});

CREATE TEMP TABLE data AS
SELECT keys.series, unnest(own.columns)
FROM (SELECT {renamed}, {columns} AS columns FROM {source}) AS own
JOIN keys ON {match};
