"""Refuses a query whose answer would change when its table is split by key."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any

from duckts.engine.calls import folded
from duckts.hosts.python import connect
from duckts.hosts.spark.query import Node, Query, is_series_function, parsed


def refuse_work_across_keys(query: Query, keys: Sequence[str]) -> None:
    for node in query.nodes():
        for clause, groups in _groupings(node):
            named = _column_names(groups, node.get("select_list", []))
            if named is not None and (lacking := [key for key in keys if folded(key) not in named]):
                raise ValueError(
                    f"{clause} would work across values of '{lacking[0]}', but a task sees only some; "
                    "keep every key column in it, or do that step in Spark"
                )
        if node.get("type") == "LIMIT_MODIFIER":
            raise ValueError("LIMIT would apply to each task's rows; use the DataFrame's limit instead")


def _groupings(node: Node) -> Iterator[tuple[str, list[Node]]]:
    """Each clause that brings rows together, and the expressions that those rows share."""
    if node.get("class") == "WINDOW":
        yield "a window", node["partitions"]
    if node.get("type") != "SELECT_NODE":
        return
    selected = node["select_list"]
    for modifier in node["modifiers"]:
        if modifier["type"] == "DISTINCT_MODIFIER":
            yield "DISTINCT", modifier["distinct_on_targets"] or selected
    if node["aggregate_handling"] == "FORCE_AGGREGATES":  # GROUP BY ALL
        yield "GROUP BY", selected
    elif node["group_sets"]:
        yield from (("GROUP BY", [node["group_expressions"][i] for i in one]) for one in node["group_sets"])
    elif _has_aggregate([selected, node["having"]]):
        yield "an aggregate without GROUP BY", []


def _column_names(expressions: list[Node], selected: list[Node]) -> set[bytes] | None:
    """None where a star may stand for any."""
    names: set[bytes] = set()
    for expression in expressions:
        if expression.get("literal", {}).get("kind") == "INTEGER":  # a place in the select list
            place = int(expression["literal"]["text"])
            expression = selected[place - 1] if 0 < place <= len(selected) else expression
        if expression["class"] == "STAR":
            return None
        names.update(map(folded, expression.get("column_names", [])[-1:]))
    return names


def _has_aggregate(tree: Any) -> bool:
    if isinstance(tree, list):
        return any(map(_has_aggregate, tree))
    if not isinstance(tree, dict) or tree.get("class") == "SUBQUERY":
        return False
    if tree.get("class") == "FUNCTION" and (is_series_function(tree) or _aggregates(tree["function_name"])):
        return True
    return _has_aggregate(list(tree.values()))


@functools.cache
def _aggregates(name: str) -> bool:
    """A macro does if its body does. Some only wrap a built-in of their own name."""
    bodies = [body for body in _functions().get(name, []) if f"{name}(" not in (body or "")]
    return any(body is None or _has_aggregate(parsed(f"SELECT {body}")) for body in bodies)


@functools.cache
def _functions() -> dict[str, list[str | None]]:
    """The bodies of each macro. An aggregate has None."""
    listing = """SELECT function_name, list(macro_definition) FROM duckdb_functions()
                 WHERE function_type IN ('aggregate', 'macro') GROUP BY ALL"""
    with connect() as connection:
        return dict(connection.execute(listing).fetchall())
