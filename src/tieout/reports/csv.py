"""CSV written by the engine itself, so that no row passes through Python and every engine gives the same bytes."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from tieout.engines import Engine
from tieout.engines.sql import Value, literal

_NEEDS_QUOTES = literal('[",\r\n]')


def write_csv(engine: Engine, path: Path, columns: Mapping[str, str], rows: str) -> None:
    """`columns` gives SQL for the cells under each header, and `rows` is the SQL after `from`."""
    line = " || ',' || ".join(f"coalesce({cell}, '')" for cell in columns.values())
    engine.write_lines(f"select {line} from {rows}", path, ",".join(columns))


def write_rows(engine: Engine, path: Path, header: Sequence[str], rows: Iterable[Sequence[Value]]) -> None:
    """The same for rows that are in Python."""
    cells = {name: f"c{at}" for at, name in enumerate(header)}
    texts = ([at, *(f"{cell:f}" if isinstance(cell, Decimal) else cell for cell in row)] for at, row in enumerate(rows))
    engine.load_rows("written", {"position": "bigint"} | dict.fromkeys(cells.values(), "varchar"), texts)
    write_csv(engine, path, {name: text_cell(cell) for name, cell in cells.items()}, "written order by position")


def text_cell(column: str) -> str:
    """Quoted where it must be, and with a ' before it where a spreadsheet would run it."""
    safe = defused(column)
    quoted = f"""'"' || replace({safe}, '"', '""') || '"'"""
    return f"case when regexp_matches({column}, {_NEEDS_QUOTES}) then {quoted} else {safe} end"


def defused(column: str) -> str:
    starts, number = literal("^[-=+@\t\r]"), literal("^[-+]?[0-9]+([.][0-9]+)?$")
    runs = f"regexp_matches({column}, {starts}) and not regexp_matches({column}, {number})"
    return f"case when {runs} then '''' || {column} else {column} end"


def number_cell(column: str) -> str:
    return f"cast({column} as varchar)"


def amount_cell(column: str) -> str:
    """An amount of four decimals, with the last two only where they are not zeros."""
    return f"regexp_replace(cast({column} as varchar), '0?0$', '')"
