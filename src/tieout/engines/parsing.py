"""What a query reads, as DuckDB's own parser sees it."""

from functools import cache, lru_cache
from typing import Any

import msgspec

from tieout.engines.plain import plain_connection
from tieout.engines.sql import literal


@lru_cache(1024)
def relations_read(query: str) -> tuple[str, ...]:
    """The names of its tables and views, without those that it makes itself by `with`."""
    with _parser().cursor() as cursor:
        (text,) = cursor.execute(f"select json_serialize_sql({literal(query)}, skip_default := true)").fetchone()
    tables: dict[str, None] = {}
    own_names: set[str] = set()
    waiting = [msgspec.json.decode(text)]
    for node in waiting:
        if isinstance(node, dict):
            if node.get("type") == "BASE_TABLE":
                tables[node["table_name"]] = None
            own_names.update(part["key"] for part in node.get("cte_map", {}).get("map", ()))
        waiting += [part for part in (node.values() if isinstance(node, dict) else node) if type(part) in (dict, list)]
    return tuple(name for name in tables if name not in own_names)


@cache
def _parser() -> Any:
    return plain_connection()
