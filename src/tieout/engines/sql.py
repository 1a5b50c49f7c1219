"""Pieces of SQL, made from Python's values or read from a file."""

from collections.abc import Iterable
from datetime import date
from decimal import Decimal
from importlib.resources import files
from string import Template
from typing import Any

Value = str | int | Decimal | date | None


def literal(value: Value) -> str:
    """A value as SQL. Everything from a file, a setting or an argument reaches SQL through here."""
    match value:
        case None:
            return "null"
        case bool() | int():
            return str(value).lower()
        case Decimal():
            return f"{value:f}"
        case date():
            return f"date '{value.isoformat()}'"
    return "'" + value.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def literals(values: Iterable[Value]) -> str:
    return f"({', '.join(map(literal, values)) or 'null'})"


def identifier(name: str) -> str:
    """A column's name as SQL, whatever characters it has."""
    return '"' + name.replace('"', '""') + '"'


def casts(columns: dict[str, str]) -> str:
    return ", ".join(f"cast({column} as {kind}) as {column}" for column, kind in columns.items())


def declared(columns: dict[str, str]) -> str:
    return ", ".join(f"{column} {kind}" for column, kind in columns.items())


def lookup(column: str, values: dict[Any, Any], otherwise: str = "null") -> str:
    """SQL that translates a column by a small dictionary."""
    cases = " ".join(f"when {literal(key)} then {literal(value)}" for key, value in values.items())
    return f"case {column} {cases} else {otherwise} end" if values else otherwise


def offset_text(minutes: str) -> str:
    """SQL for an offset from UTC as ISO text has it, such as +01:00."""
    return f"printf('%s%02d:%02d', if({minutes} < 0, '-', '+'), abs({minutes}) // 60, abs({minutes}) % 60)"


def sql_file(package: str | None, name: str, /, **values: str) -> str:
    """The query in a package's file `name`.sql. `values` are SQL for its `$names`."""
    assert package
    return Template(files(package).joinpath(f"{name}.sql").read_text(encoding="utf-8")).substitute(values)
