"""A query as DuckDB's own syntax tree, in which the table-form calls can be found and changed."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import duckdb

from duckts.engine.calls import folded
from duckts.engine.parts import Part
from duckts.functions import declarations
from duckts.functions.declaration import SeriesFunction

Node = dict[str, Any]
Scope = tuple[list[Node], ...]  # the CTEs that a node sees, a list for each WITH, outermost first


@dataclass(frozen=True)
class TableCall:
    """A call of one of our functions in the table form."""

    node: Node
    scope: Scope
    argument: Node
    source: str

    def read_from(self, part: Part) -> None:
        (struct,) = parsed(f"SELECT {part.sql}")["select_list"]
        self.argument["expression"] = struct | {"alias": self.argument["expression"]["alias"]}

    def text(self) -> str:
        """A query of this call alone."""
        query = parsed("FROM call")
        query["from_table"] |= {"type": "TABLE_FUNCTION", "function": self.node}
        for ctes in reversed(self.scope):
            inner, query = query, parsed("FROM (SELECT 1)")
            query["from_table"]["subquery"]["node"], query["cte_map"]["map"] = inner, ctes
        return _written(query)


class Query:
    def __init__(self, text: str) -> None:
        self.tree = parsed(text)
        self.calls: list[TableCall] = []  # each after those that it reads
        tables = {}
        for node, scope in _walk(self.tree, ()):
            if node.get("type") == "BASE_TABLE":
                name = node["table_name"]
            elif node.get("type") == "TABLE_FUNCTION" and is_series_function(node["function"]):
                self.calls.append(_table_call(node["function"], scope))
                name = self.calls[-1].source
            else:
                continue
            if not any(folded(cte["key"]) == folded(name) for ctes in scope for cte in ctes):
                tables[folded(name)] = name
        if len(tables) != 1:
            found = ", ".join(tables.values()) or "none"
            raise ValueError(
                f"the query must read one table, which stands for the DataFrame; it reads {found}"
            )
        (self.table,) = tables.values()

    def text(self) -> str:
        return _written(self.tree)


def is_series_function(node: Node) -> bool:
    return isinstance(declarations().get(node.get("function_name", "").lower()), SeriesFunction)


def source_of(function: Node) -> str:
    return _table_call(function, ()).source


def _table_call(function: Node, scope: Scope) -> TableCall:
    for argument in function["arguments"]:
        if argument.get("name", "").lower() in ("", "source"):
            written = argument["expression"].get("literal", {})
            if written.get("kind") == "STRING":
                return TableCall(function, scope, argument, written["text"])
            break
    raise ValueError(f"{function['function_name']}: source must be a name, in quotes")


def _walk(tree: Any, scope: Scope) -> Iterator[tuple[Node, Scope]]:
    if isinstance(tree, list):
        for item in tree:
            yield from _walk(item, scope)
    elif isinstance(tree, dict):
        ctes = tree.get("cte_map", {}).get("map", [])
        for place, cte in enumerate(ctes):
            is_recursive = cte["value"]["query_node"]["type"] == "RECURSIVE_CTE_NODE"
            yield from _walk(cte["value"], (*scope, ctes[: place + is_recursive]))
        scope = (*scope, ctes) if ctes else scope
        yield tree, scope
        yield from _walk([child for name, child in tree.items() if name != "cte_map"], scope)


def parsed(text: str) -> Node:
    tree = json.loads(_converted("json_serialize_sql", text))
    if tree["error"] or len(tree["statements"]) != 1:
        raise ValueError(f"the query must be one SELECT statement. {tree.get('error_message', '')}".strip())
    return tree["statements"][0]["node"]


def _written(node: Node) -> str:
    return _converted("json_deserialize_sql", json.dumps({"statements": [{"node": node}]}))


def _converted(function: str, text: str) -> str:
    with duckdb.cursor() as cursor:
        return cursor.execute(f"SELECT {function}(?)", [text]).fetchall()[0][0]
