"""DuckDB as it comes, for passing tables to and from other libraries. Unlike the engine's, it keeps rows in order."""

from typing import Any

import duckdb


def plain_connection() -> Any:
    connection = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
    connection.execute("set enable_progress_bar = false; set timezone = 'UTC'")
    return connection
