"""Which columns a query's clauses group by, match on and pass along."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

from duckts.engine.calls import folded
from duckts.hosts.python import connect
from duckts.hosts.spark.query import Node, is_series_function, parsed


def groupings(select: Node, expressions: list[Any]) -> Iterator[tuple[str, list[Node]]]:
    """Each clause that brings rows together, and the expressions that those rows share."""
    selected = select["select_list"]
    yield from (("a window", node["partitions"]) for node in _nodes(expressions) if node["class"] == "WINDOW")
    for modifier in select["modifiers"]:
        if modifier["type"] == "DISTINCT_MODIFIER":
            yield "DISTINCT", [_by_place(on, selected) for on in modifier["distinct_on_targets"]] or selected
    if select["aggregate_handling"] == "FORCE_AGGREGATES":  # GROUP BY ALL
        yield "GROUP BY", selected
    elif select["group_sets"]:
        for group_set in select["group_sets"]:
            yield "GROUP BY", [_by_place(select["group_expressions"][i], selected) for i in group_set]
    elif _has_aggregate(expressions):
        yield "an aggregate without GROUP BY", []


def keeps_column(expressions: list[Node], column: str, named: bool = False) -> bool:
    """Whether one of them is the column, unchanged. With `named`, it alone must go by the column's name."""
    name = folded(column)
    if named:
        if any(folded(node["alias"]) == name and _column_of(node) != name for node in expressions):
            return False
        expressions = [node for node in expressions if folded(node["alias"]) in (b"", name)]
    return any(_column_of(node) == name or _star_covers(node, name) for node in expressions)


def columns_matched(join: Node) -> set[bytes | None]:
    """Those that a join requires to be equal on its two sides."""
    return {*map(folded, join["using_columns"]), *_equated(join["condition"])}


def _equated(condition: Node | None) -> Iterator[bytes | None]:
    match condition:
        case {"type": "CONJUNCTION_AND", "children": children}:
            for child in children:
                yield from _equated(child)
        case {"type": "COMPARE_EQUAL" | "COMPARE_NOT_DISTINCT_FROM", "left": left, "right": right}:
            if _column_of(left) == _column_of(right):
                yield _column_of(left)


def _column_of(expression: Node) -> bytes | None:
    return folded(expression["column_names"][-1]) if expression["class"] == "COLUMN_REF" else None


def _star_covers(expression: Node, name: bytes) -> bool:
    if expression["class"] != "STAR" or expression["expr"]:
        return False
    altered = [
        *expression["exclude_list"],
        *(excluded["column"] for excluded in expression["qualified_exclude_list"]),
        *(replaced["key"] for replaced in expression["replace_list"]),
        *(renamed["key"]["column"] for renamed in expression["rename_list"]),
    ]
    return name not in map(folded, altered)


def _by_place(expression: Node, selected: list[Node]) -> Node:
    """A whole number stands for an item of the select list."""
    place = (
        int(expression["literal"]["text"]) if expression.get("literal", {}).get("kind") == "INTEGER" else 0
    )
    return selected[place - 1] if 0 < place <= len(selected) else expression


def _nodes(tree: Any) -> Iterator[Node]:
    """Every expression, but for those of subqueries."""
    if isinstance(tree, list):
        for item in tree:
            yield from _nodes(item)
    elif isinstance(tree, dict):
        if "class" in tree:
            yield tree
        yield from _nodes([part for name, part in tree.items() if name != "subquery"])


def _has_aggregate(tree: Any) -> bool:
    functions = (node for node in _nodes(tree) if node["class"] == "FUNCTION")
    return any(is_series_function(node) or _aggregates(node["function_name"]) for node in functions)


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
