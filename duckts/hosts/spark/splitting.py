"""Refuses a query whose answer would change when its table is split by key.

It follows the key columns from the table through each step of the query.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

from duckts.engine.calls import folded
from duckts.hosts.spark.clauses import columns_matched, groupings, keeps_column
from duckts.hosts.spark.query import Node, Query, is_series_function, source_of


class Rows(enum.Enum):
    """What one task has of a step's result."""

    ALL = enum.auto()  # the step does not read the table
    KEYED = enum.auto()  # those of its own keys, which are still in their columns
    UNKEYED = enum.auto()  # those of its own keys, which no column shows any longer


Ctes = Mapping[bytes, Rows]


def refuse_work_across_keys(query: Query, keys: Sequence[str]) -> None:
    if _Tracer(keys).rows(query.tree, {}) is Rows.ALL:
        raise ValueError("the query's result must come from its table, or each task would repeat it")


class _Tracer:
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys

    def rows(self, node: Node, ctes: Ctes) -> Rows:
        """`node` is a query, or an item of a FROM clause."""
        for cte in node.get("cte_map", {}).get("map", []):
            name, body = folded(cte["key"]), cte["value"]["query_node"]
            itself = {name: Rows.ALL} if body["type"] == "RECURSIVE_CTE_NODE" else {}
            ctes = {**ctes, name: _renamed(self.rows(body, {**ctes, **itself}), cte["value"]["aliases"])}
        rows = self._own_rows(node, ctes)
        if rows is not Rows.ALL:
            if node.get("sample"):
                _refuse("a sample would be drawn in each task")
            if any(modifier["type"] == "LIMIT_MODIFIER" for modifier in node.get("modifiers", [])):
                _refuse("LIMIT would apply to each task's rows")
        return _renamed(rows, node.get("column_name_alias", []))

    def _own_rows(self, node: Node, ctes: Ctes) -> Rows:
        match node["type"]:
            case "BASE_TABLE":
                return ctes.get(folded(node["table_name"]), Rows.KEYED)
            case "TABLE_FUNCTION" if is_series_function(node["function"]):
                rows = ctes.get(folded(source_of(node["function"])), Rows.KEYED)
                self._require_keys(node["function"]["function_name"], rows)  # the engine checks its `key`
                return rows
            case "SUBQUERY":
                return self.rows(node["subquery"]["node"], ctes)
            case "PIVOT" if node["unpivot_names"]:
                return self.rows(node["source"], ctes)
            case "SELECT_NODE":
                return self._select(node, ctes)
            case "JOIN":
                return self._join(node, ctes)
            case "SET_OPERATION_NODE":
                return self._set_operation(node, ctes)
        self._refuse_reads("PIVOT, SUMMARIZE, a recursive CTE or a subquery", list(node.values()), ctes)
        return Rows.ALL

    def _select(self, node: Node, ctes: Ctes) -> Rows:
        rows = self.rows(node["from_table"], ctes)
        expressions = [part for name, part in node.items() if name not in ("from_table", "cte_map")]
        for clause, groups in groupings(node, expressions) if rows is not Rows.ALL else ():
            self._require_keys(clause, rows, [key for key in self._keys if not keeps_column(groups, key)])
        self._refuse_reads("a subquery in an expression", expressions, ctes)
        kept = all(keeps_column(node["select_list"], key, named=True) for key in self._keys)
        return Rows.UNKEYED if rows is Rows.KEYED and not kept else rows

    def _join(self, node: Node, ctes: Ctes) -> Rows:
        left, right = self.rows(node["left"], ctes), self.rows(node["right"], ctes)
        self._refuse_reads("a subquery in an expression", node["condition"], ctes)
        kind, method = node["join_type"], node["ref_type"]
        if Rows.ALL not in (left, right):
            unmatched = [key for key in self._keys if folded(key) not in columns_matched(node)]
            for side in (left, right):
                self._require_keys("a join", side, [] if method == "NATURAL" else unmatched)
            return Rows.KEYED
        if right is Rows.ALL:
            is_safe = left is Rows.ALL or (
                kind in ("INNER", "LEFT", "SEMI", "ANTI") and method != "POSITIONAL"
            )
        else:
            is_safe = kind in ("INNER", "RIGHT") and method in ("REGULAR", "NATURAL", "CROSS")
        if not is_safe:
            _refuse("this join would repeat in each task the rows that are not from the table")
        return left if right is Rows.ALL else right

    def _set_operation(self, node: Node, ctes: Ctes) -> Rows:
        sides = {self.rows(child, ctes) for child in node["children"]}
        if Rows.ALL in sides and len(sides) > 1:
            _refuse("a set operation would repeat in each task the rows that are not from the table")
        rows = Rows.UNKEYED if Rows.UNKEYED in sides else sides.pop()
        if not (node["setop_all"] and node["setop_type"].startswith("UNION")):
            self._require_keys("a set operation", rows)
        return rows

    def _require_keys(self, clause: str, rows: Rows, lacking: Sequence[str] = ()) -> None:
        if rows is Rows.UNKEYED:
            _refuse(f"{clause} needs the key columns, but an earlier step dropped, renamed or changed one")
        if lacking:
            _refuse(f"{clause} would work across values of '{lacking[0]}', but a task sees only some")

    def _refuse_reads(self, clause: str, tree: Any, ctes: Ctes) -> None:
        if any(self.rows(inner, ctes) is not Rows.ALL for inner in _relations_in(tree)):
            _refuse(f"{clause} would see only one task's rows")


def _relations_in(tree: Any) -> Iterator[Node]:
    """The outermost queries and FROM items. Of all nodes, only those have a sample or CTEs."""
    if isinstance(tree, dict) and ("sample" in tree or "cte_map" in tree):
        yield tree
    elif isinstance(tree, dict | list):
        for part in tree.values() if isinstance(tree, dict) else tree:
            yield from _relations_in(part)


def _renamed(rows: Rows, aliases: list[str]) -> Rows:
    return Rows.UNKEYED if aliases and rows is Rows.KEYED else rows


def _refuse(reason: str) -> NoReturn:
    raise ValueError(f"{reason}; work on each key apart, or do that step in Spark")
